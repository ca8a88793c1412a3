/* State blocks. They exist only in the runtime: the driver receives the individual states that they set. */
#ifndef D3D_STATE_STATE_BLOCK_H
#define D3D_STATE_STATE_BLOCK_H

#include "state/state.h"

/* Implements BeginStateBlock. Returns D3DERR_INVALIDCALL if a block is already recording. */
HRESULT WINAPI device_begin_state_block(IDevice *iface);
/* Appends `count` `values` of `kind`, from index `first`, to `block`. Returns E_OUTOFMEMORY on failure. */
HRESULT state_block_record(struct state_block *block, enum state_kind kind, UINT first, UINT count, const void *values);

/* Stops recording on `device`, and stores the block's private reference in `out`. Returns D3DERR_INVALIDCALL if no
 * block is recording. */
HRESULT state_block_end(struct device *device, struct state_block **out);
/* Creates a block with the current values of the states of `type`, and stores one private reference in `out`. Returns
 * D3DERR_INVALIDCALL if `type` is invalid or a block is recording, or E_OUTOFMEMORY. */
HRESULT state_block_create(struct device *device, D3DSTATEBLOCKTYPE type, struct state_block **out);

/* Implements Capture. Returns D3DERR_INVALIDCALL if a block is recording. */
HRESULT WINAPI state_block_capture(any_object self);
/* Implements Apply. Returns D3DERR_INVALIDCALL if a block is recording. */
HRESULT WINAPI state_block_apply(any_object self);

#endif
