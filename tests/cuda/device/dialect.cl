// OpenCL C's own types and functions. The expected values follow from its specification.

/* Operands are passed through `zero`, so that the compiler cannot work the answers out. */
#define I(value) ((value) + zero)
#define F(value) ((value) + (float)zero)
#define HOLDS(condition) (lines[count++] = (condition) ? __LINE__ : -__LINE__)
#define SAME(x, y) HOLDS(all((x) == (y)))
#define NEAR(x, y) HOLDS(fabs((x) - (y)) <= 1e-5f * fabs(y))

constant short primes[] = {2, 3, 5, 7, 11, 13};

/* Stores the line of each check, negated if it fails. */
kernel void functions(global int *lines, int zero) {
    int count = 0;
    int4 v = I((int4)(1, -2, 3, -4));
    float4 f = convert_float4(v);

    /* Vectors */
    SAME(v.wzyx + v.xxyy, (int4)(-3, 4, -4, -1));
    SAME(((int8)(v, v.hi, 9, 8)).odd, (int4)(-2, -4, -4, 8));
    SAME(v > 0, (int4)(-1, 0, -1, 0));
    SAME(f < 0 ? -f : 2 * f, (float4)(2, 2, 6, 4));
    SAME(select(v, (int4)9, (int4)(1, -1, 0, INT_MIN)), (int4)(1, 9, 3, 9));
    HOLDS(select(1, 2, I(1)) == 2 && bitselect(I(0x0f0f), 0x3333, 0x00ff) == 0x0f33);
    HOLDS(any(v) && !all(v) && all(v.yw));
    SAME(shuffle(v, as_uint2(I((int2)(6, 0)))), (int2)(3, 1));
    SAME(shuffle2(v, -v, as_uint2(I((int2)(5, 1)))), (int2)(2, -2));
    SAME(as_uchar4(I(0x01020304)), (uchar4)(4, 3, 2, 1));
    HOLDS(as_uint(f.y) == 0xc0000000 && as_long(v.xz) == 0x300000001);
    SAME(as_short2(as_char4(I(0x01020304)).wzyx), (short2)(0x201, 0x403));
    SAME(vload3(I(1), primes), (short3)(7, 11, 13));

    /* Integers */
    SAME(abs(v), (uint4)(1, 2, 3, 4));
    HOLDS(abs(I(INT_MIN)) == 0x80000000 && abs_diff((char)I(-128), (char)127) == 255);
    HOLDS(add_sat(I(INT_MAX), 5) == INT_MAX && add_sat((char)I(-100), (char)-100) == -128);
    HOLDS(sub_sat(I(3u), 5u) == 0 && sub_sat(I(LONG_MIN), 1l) == LONG_MIN);
    HOLDS(hadd(I(UINT_MAX), UINT_MAX - 1) == UINT_MAX - 1 && rhadd(I(-3), 0) == -1);
    HOLDS(mul_hi(I(1ul << 63), 6ul) == 3 && mad_hi(I(-1), 1, 5) == 4);
    HOLDS(mad_sat(I(1 << 30), 4, -1) == INT_MAX && mad_sat(I(1 << 30), 2, -1) == INT_MAX);
    HOLDS(mad_sat(I(-3), 4, 2) == -10 && mad_sat((uchar)I(16), (uchar)15, (uchar)16) == 255);
    HOLDS(clz((short)I(1)) == 15 && clz(I(0l)) == 64 && popcount((char)I(-1)) == 8);
    HOLDS(rotate((uchar)I(0x81), (uchar)9) == 3 && rotate(I(1), -1) == INT_MIN);
    HOLDS(upsample((short)I(-1), (ushort)2) == -65534 && mad24(I(-3), 5, 1) == -14);
    SAME(clamp(v, -3, 2) + min(v, 0) + max(v, v.yzwx), (int4)(2, -1, 5, -6));

    /* Conversions */
    SAME(convert_uchar4_sat(v * 100), (uchar4)(100, 0, 255, 0));
    SAME(convert_int4(f * 0.75f), (int4)(0, -1, 2, -3));
    SAME(convert_int4_rte(f / 2), (int4)(0, -1, 2, -2));
    SAME(convert_int2_rtn(f.xy / 4) + 10 * convert_int2_rtp(f.xy / 4), (int2)(10, -1));
    HOLDS(convert_int_sat(F(1e20f)) == INT_MAX && convert_short_sat(F(NAN)) == 0);
    HOLDS(convert_float_rtp(I(0x1000001)) == 0x1000002);
    HOLDS(convert_float_rtz(I(UINT_MAX)) == 0x1p32f - 256);
    HOLDS(convert_float_rtn(I(-1 - 0x1p-40)) == -1 - 0x1p-23f);

    /* Halves */
    ushort bits[4];
    vstore_half2(f.zw, 1, (half *)bits);
    vstore_half_rtp(F(1.0001f), I(0), (half *)bits);
    vstore_half_rtz(I(1e9), 1, (half *)bits);
    SAME(vload4(0, bits), (ushort4)(0x3c01, 0x7bff, 0x4200, 0xc400));
    SAME(vload_half3(0, (half *)bits + 1), (float3)(65504, 3, -4));

    /* Maths */
    float whole;
    int2 exponents;
    SAME(fmax(f, 0.5f) + mad(f, f, f), (float4)(3, 2.5f, 15, 12.5f));
    SAME(sign(f) + step(0.0f, f) + mix(f, -f, 0.25f), (float4)(2.5f, -2, 3.5f, -3));
    HOLDS(fract(F(-1.25f), &whole) == 0.75f && whole == -2 && fract(F(-1e-20f), &whole) < 1);
    SAME(frexp(f.zw, &exponents) + convert_float2(exponents), (float2)(2.75f, 2.5f));
    HOLDS(maxmag(f.z, f.w) == -4 && ilogb(F(0.3f)) == -2 && smoothstep(0.0f, 4.0f, F(2)) == 0.5f);
    NEAR(pown(f.y, 5) + rootn(F(-27), 3) + powr(f.z, 2.0f), -26.0f);
    NEAR(native_exp(f.x) * half_recip(f.y), -M_E_F / 2);
    NEAR(degrees(atan2(f.x, f.x)) + tanpi(F(0.25f)) + acospi(F(-1)), 47.0f);
    NEAR(sincos(F(M_PI_F / 6), &whole) + whole * whole, 1.25f);
    HOLDS(sqrt(I(2.0)) == M_SQRT2 && isnan(powr(f.y, 2.0f)) == 1);
    SAME(isinf(f / (f - 1)) + 2 * signbit(f), (int4)(-1, -2, 0, -2));
    SAME(isless(convert_double2(v.xy), (double2)0), (long2)(0, -1));

    /* Geometry */
    HOLDS(dot(f, f) == 30);
    SAME(cross(f.xyz, f.yzw), (float3)(-1, -2, -1));
    NEAR(length(f.zw * 1e30f), 5e30f);
    NEAR(distance(f.xy, f.xy + f.zw) + fast_length(f.zw), 10.0f);
    NEAR(normalize(f.zw * 1e-30f).y, -0.8f);
}

/* Each group reverses its part of `values`, and adds it into the totals. */
kernel void groups(global float2 *values, global uint *totals, local float2 *part, long step) {
    local uint count;
    size_t size = get_local_size(0), me = get_local_id(0);
    global float2 *own = values + (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * size;
    if (me == 0)
        count = 0;
    event_t copied = async_work_group_copy(part, own, size, 0);
    wait_group_events(1, &copied);
    barrier(CLK_LOCAL_MEM_FENCE);
    own[me] = part[size - 1 - me].yx;
    atomic_inc(&count);
    atomic_max(totals + 1, get_global_id(0) - get_global_offset(0) + 100 * get_global_id(1));
    atomic_cmpxchg(totals + 2, 0, get_global_size(0) + get_global_size(3));
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0)
        atomic_add(totals, count * step);
    if (get_global_id(0) == 9 && get_global_id(1) == 1)
        printf("%ld of %.1f\n", step, 2.5f);
}
