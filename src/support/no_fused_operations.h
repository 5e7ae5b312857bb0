// MSVC is given this ahead of each file: its /fp:precise may still fuse a product with a sum.
#ifdef _MSC_VER
#pragma fp_contract(off)
#endif
