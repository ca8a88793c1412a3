/* Marks what the shared library exports. */
#ifndef DP2_API_H
#define DP2_API_H

#ifdef _WIN32
#define DP2_API
#else
#define DP2_API __attribute__((visibility("default")))
#endif

#endif
