-- Random numbers inside kernels, against the streams' definition in plain Lua.
local kc = require "kernelcast"
local support = require "support"
local test, same, run = support.test, support.same, support.run

local MASK = 0xffffffff

local function philox(key, low, high)
  local a, b, c, d = low & MASK, low >> 32, high & MASK, high >> 32
  for round = 0, 9 do
    local first, second = 0xd2511f53 * a, 0xcd9e8d57 * c
    a, b = (second >> 32 ~ b ~ key + round * 0x9e3779b9) & MASK, second & MASK
    c, d = (first >> 32 ~ d ~ (key >> 32) + round * 0xbb67ae85) & MASK, first & MASK
  end
  return a, b, c, d
end

-- The leading 53 bits of number n's word, as a fraction. n counts from 0.
local function fraction(seed, n, distribution)
  local low, high = select(n % 2 * 2 + 1, philox(seed, n >> 1, distribution))
  return ((high << 32 | low) >> 11) * 2 ^ -53
end

local function near(actual, expected)
  if actual ~= actual or math.abs(actual - expected) > 1e-11 then same(actual, expected) end
end

test("each stream follows its definition, counting from 1", function()
  local count = 20
  local uniform, single, normal, exponential = kc.array("f64", count), kc.array("f64", count),
    kc.array("f64", count), kc.array("f64", count)
  local draw = kc.kernel(function(seed)
    local i = kc.global_id(1)
    uniform[i], single[i] = kc.random(seed, i), kc.random(seed, i, "f32")
    normal[i], exponential[i] = kc.randn(seed, i), kc.randexp(seed, i)
  end)
  for _, seed in ipairs {42, -1, math.mininteger} do
    run(draw, count, seed)
    for n = 0, count - 1 do
      same(uniform[n + 1], fraction(seed, n, 0))
      same(single[n + 1], (select(n % 4 + 1, philox(seed, n >> 2, 1 << 32)) >> 8) * 2 ^ -24)
      near(exponential[n + 1], -math.log(fraction(seed, n, 2)))
      local radius = math.sqrt(-2 * math.log(fraction(seed, n & ~1, 1)))
      local angle = 2 * math.pi * fraction(seed, n | 1, 1)
      near(normal[n + 1], radius * (n % 2 == 0 and math.sin or math.cos)(angle))
    end
  end
end)

test("counters wrap, whole floats will do, and results are Lua's floats", function()
  local out = kc.array("f64", 3)
  run(function(whole)
    out[1], out[2] = kc.random(7, 0), kc.random(whole, whole)
    out[3] = kc.random(7, 1, {dtype = "f32"}) * 0.3
  end, 1, 3.0)
  same(out, {fraction(7, -1, 0), fraction(3, 2, 0), (philox(7, 0, 1 << 32) >> 8) * 2 ^ -24 * 0.3})
end)

test("philox gives its four words", function()
  local out = kc.array("i64", 4)
  run(function(ones)
    out[1], out[2], out[3], out[4] = kc.philox(ones, ones, ones)
  end, 1, -1)
  same(out, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}) -- from Random123
end)

test("wrong arguments are explained", function()
  local out = kc.array("f64", 1)
  local function refuses(f, ...)
    support.fails(function() run(f, 1, 0.5) end, ...)
  end
  refuses(function(x) out[1] = kc.random(x, 1) end, "no integer representation")
  refuses(function() out[1] = kc.randn("a", 1) end, "the seed must be an integer")
  refuses(function() out[1] = kc.randexp(1, 1, "i32") end, "randexp() cannot give i32")
  support.fails(function() kc.random(1, 2) end, "works only inside a kernel")
end)

support.finish()
