-- Runs generated functions as plain Lua and as kernels. Arguments: the first seed, and how many.
local kc = require "kernelcast"
local t = require "support"
local generate = require "generator"

local first, count = ...
local ints = {0, 1, -1, 5, -17, 64, 1000003, math.maxinteger, math.mininteger, 1 << 53, -255}
local reals = {0.0, -0.0, 1.0, -2.5, 0.1, 1e-310, 1e300, math.huge, 0 / 0, 2.0 ^ 53, 63.5}

-- The words of Lua's messages and of Kernelcast's, for each kind of failure.
local kinds = {
  ["'n//0'"] = "division", ["'n%%0'"] = "division", ["'n%0'"] = "division",
  ["divide by zero"] = "division", ["division by zero"] = "division",
  ["a nil value"] = "index", ["out of bounds"] = "index",
  ["unlucky"] = "raised", ["no integer representation"] = "fraction",
}

-- Lua's assert gives no line, and its division gives a stale one in early releases.
local function classify(message)
  for words, kind in pairs(kinds) do
    if message:find(words, 1, true) then
      return (kind == "index" or kind == "fraction") and kind .. message:match(":%d+:") or kind
    end
  end
  error("an unexpected error: " .. message, 0)
end

local function outputs()
  local whole, real = {}, {}
  for i = 1, #ints do whole[i], real[i] = 0, {0.5, 0.5, 0.5} end
  return whole, real
end

local function run_plainly(chunk)
  local id
  local f = chunk {global_id = function() return id end}
  local whole, real = outputs()
  local failures = {}
  for i = 1, #ints do
    id = i
    local ok, message = pcall(f, ints, reals, whole, real)
    failures[i] = not ok and classify(message) or nil
  end
  return whole, real, failures
end

-- If any item fails, each is launched alone, and must fail or not as it does in Lua.
local function compare(source)
  local chunk = assert(load(source, "=generated"))
  local expected_whole, expected_real, failures = run_plainly(chunk)
  local kernel, whole, real = kc.kernel(chunk(kc)), outputs()
  if not next(failures) then t.run(kernel, #ints, ints, reals, whole, real) end
  for i = 1, #ints do
    if next(failures) then
      local ok, message = pcall(t.run, kernel, {1, offset = i - 1}, ints, reals, whole, real)
      t.same(not ok and classify(message) or nil, failures[i])
    end
    if not failures[i] then t.same({whole[i], real[i]}, {expected_whole[i], expected_real[i]}) end
  end
end

for seed = tonumber(first), first + count - 1 do
  local source = generate(seed)
  t.test("seed " .. seed .. "\n" .. source, function() compare(source) end)
end
t.finish()
