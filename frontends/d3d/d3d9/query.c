#include "d3d9/query.h"

#include "device/device.h"
#include "dp2_query_response.h"

struct query {
    struct object object;
    D3DQUERYTYPE type;
    uint32_t id;
    bool is_active;
    uint8_t result_data[sizeof(D3DDEVINFO_VCACHE)];
};

/* The queries of all devices, by id, without references. */
static struct hash_map queries;

/* Returns the result size in bytes, or 0 if `type` is unsupported. */
static DWORD get_result_size(D3DQUERYTYPE type)
{
    switch (type) {
    case D3DQUERYTYPE_VCACHE: return sizeof(D3DDEVINFO_VCACHE);
    case D3DQUERYTYPE_EVENT:
    case D3DQUERYTYPE_OCCLUSION:
    case D3DQUERYTYPE_TIMESTAMPDISJOINT: return sizeof(DWORD);
    case D3DQUERYTYPE_TIMESTAMP:
    case D3DQUERYTYPE_TIMESTAMPFREQ: return sizeof(UINT64);
    default: return 0;
    }
}

static void store_query_results(const uint8_t *responses, size_t size)
{
    for (struct dp2_query_parser parser = {0}; parser.end < size;) {
        parser = dp2_parse_query_response(responses, parser.end, size);
        for (struct dp2_query_result result; dp2_read_query_result(&parser, &result);) {
            struct query *query = object_map_find(&queries, result.header.id);
            if (query)
                memcpy(query->result_data, result.data, min(result.header.data_bytes, sizeof query->result_data));
        }
    }
}

static D3DQUERYTYPE WINAPI get_type(any_object self)
{
    return self.query->type;
}

static DWORD WINAPI get_data_size(any_object self)
{
    return get_result_size(self.query->type);
}

static HRESULT WINAPI query_issue(any_object self, DWORD flags)
{
    SCOPED_LOCK;
    struct query *query = self.query;
    bool has_begin = query->type == D3DQUERYTYPE_OCCLUSION || query->type == D3DQUERYTYPE_TIMESTAMPDISJOINT;
    if (flags & D3DISSUE_BEGIN || (flags & D3DISSUE_END && !query->is_active)) {
        if (has_begin)
            EMIT_ITEM(self.object->device, ISSUEQUERY, dp2_issue_query, query->id, DP2_ISSUE_BEGIN);
        query->is_active = has_begin;
    }
    if (flags & D3DISSUE_END) {
        EMIT_ITEM(self.object->device, ISSUEQUERY, dp2_issue_query, query->id, DP2_ISSUE_END);
        query->is_active = false;
    }
    return D3D_OK;
}

static HRESULT WINAPI get_data(any_object self, void *data, DWORD bytes, DWORD flags)
{
    SCOPED_LOCK;
    if (bytes && !data)
        return D3DERR_INVALIDCALL;
    if (self.query->is_active)
        return S_FALSE;
    stream_flush();
    if (bytes)
        memcpy(data, self.query->result_data, min(bytes, get_result_size(self.query->type)));
    return D3D_OK;
}

static void destroy_query(struct object *object)
{
    const struct query *query = (struct query *)object;
    if (object_map_remove(&queries, query->id))
        dp2_emit_handle(stream_get_builder(object->device->context), DP2_OP_DELETEQUERY, query->id);
}

static const IDirect3DQuery9Vtbl vtable = {
    CHILD_METHODS, .GetType = get_type, .GetDataSize = get_data_size, .Issue = query_issue, .GetData = get_data,
};
static const struct object_class class = {&vtable, {&IID_IDirect3DQuery9}, destroy_query};

HRESULT WINAPI device_create_query(IDevice *iface, D3DQUERYTYPE type, IDirect3DQuery9 **out)
{
    SCOPED_LOCK;
    if (!get_result_size(type))
        return D3DERR_NOTAVAILABLE;
    if (!out)
        return D3D_OK;
    struct query *query = object_create(get_device_impl(iface), &class, sizeof *query);
    if (!query)
        return E_OUTOFMEMORY;
    query->type = type;
    query->id = stream_allocate_handle();
    /* Windows returns this pattern for a query that was never issued. */
    memset(query->result_data, 0xdd, sizeof query->result_data);
    if (!object_map_add(&queries, query->id, query)) {
        object_release_private(query);
        return E_OUTOFMEMORY;
    }
    stream_set_response_callback(store_query_results);
    EMIT_ITEM(get_device_impl(iface), CREATEQUERY, dp2_create_query, query->id, type);
    *out = object_transfer_to_public_ref(query);
    return D3D_OK;
}
