-- Times the same functions as kernels, in Lua 5.4 and in LuaJIT, and prints Markdown tables.
--
--     LUA_CPATH='build/frontends/lua/?.so' lua5.4 bench/lua/run.lua
--
-- Each side runs in a process of its own: this file again, with the side and the problem's number.
local script, side, number = arg[0], arg[1], tonumber(arg[2] or "")
package.path = (script:match(".*/") or "") .. "?.lua;" .. package.path
local problems = require "problems"

-- Lua has no fine wall clock, so `date` serves. Samples last long enough to hide what that costs.
local function now()
  local pipe = assert(io.popen("date +%s.%N"))
  local seconds = pipe:read("*n")
  pipe:close()
  return seconds
end

local function time_calls(f, calls)
  local start = now()
  for _ = 1, calls do f() end
  return now() - start
end

-- The median of five samples of at least a quarter of a second. Finding their size warms up.
local function seconds_per_call(f)
  local calls, samples = 1, {}
  while time_calls(f, calls) < 0.25 do calls = calls * 2 end
  for i = 1, 5 do samples[i] = time_calls(f, calls) / calls end
  table.sort(samples)
  return samples[3]
end

local function plain_runner(problem, out, a, b, c, d, e)
  local item, width = problem.item, problem.width
  if not width then
    return function() for i = 1, problem.size do item(i, out, a, b, c, d, e) end end, out
  end
  return function()
    for row = 1, width do
      for column = 1, width do item(column, row, out, a, b, c, d, e) end
    end
  end, out
end

local function kernel_runner(problem, ...)
  local kc = require "kernelcast"
  local arguments, item, width = {...}, problem.item, problem.width
  for i, value in ipairs(arguments) do
    if type(value) == "table" then arguments[i] = kc.array("f64", value) end
  end
  local kernel = kc.kernel(function(...)
    if width then return item(kc.global_id(1), kc.global_id(2), ...) end
    return item(kc.global_id(1), ...)
  end, {fastmath = side == "fastmath", unit = "cpu"})
  local range = width and {width, width} or problem.size
  return function() kernel:execute(range, table.unpack(arguments)) end, arguments[1]
end

-- Prints the time, and a sum of the results that is weighted by position.
local function measure(problem)
  local zeros = {}
  for i = 1, problem.size do zeros[i] = 0.0 end
  local runner = side == "plain" and plain_runner or kernel_runner
  local run, out = runner(problem, zeros, problem.inputs(problem.size))
  local seconds, sum = seconds_per_call(run), 0
  for i = 1, problem.size do sum = sum + out[i] * (1 + i % 97) end
  print(("%.17g %.17g"):format(seconds, sum))
end

if side then return measure(problems[number]) end

local lua = ("'%s'"):format(arg[-1])

local function ask(interpreter, which, index)
  local pipe = assert(io.popen(("%s '%s' %s %d"):format(interpreter, script, which, index)))
  local seconds, sum = pipe:read("*n", "*n")
  assert(pipe:close() and sum, interpreter .. " failed")
  return seconds * 1e3, sum
end

print("| f64, ms | Lua 5.4 | LuaJIT | Kernelcast | With fast math | Over Lua | Over LuaJIT |")
print("|---|---|---|---|---|---|---|")
for index, problem in ipairs(problems) do
  local plain, expected = ask(lua, "plain", index)
  local function checked(interpreter, which, tolerance)
    local milliseconds, sum = ask(interpreter, which, index)
    assert(math.abs(sum / expected - 1) < tolerance, problem.name .. ": the results differ")
    return milliseconds
  end
  local jit, strict = checked("luajit", "plain", 1e-9), checked(lua, "strict", 1e-9)
  print(("| %s | %.1f | %.1f | %.2f | %.2f | %.0fx | %.1fx |"):format(problem.name, plain, jit,
    strict, checked(lua, "fastmath", 1e-4), plain / strict, jit / strict))
end

local ADD = [[
  local kc = require "kernelcast"
  local add = kc.kernel(function(a, b, out)
    local i = kc.global_id(1)
    out[i] = a[i] + b[i]
  end)
  local a, b, out = kc.array("f64", 256):fill(1), kc.array("f64", 256):fill(2), kc.array("f64", 256)
  add:execute(256, a, b, out)
  assert(out[256] == 3)
  return add, a, b, out]]

local function process_time(source)
  local command = ("%s -e '%s'"):format(lua, source)
  return seconds_per_call(function() assert(os.execute(command)) end)
end

local add, a, b, out = load(ADD)()
local function launch_time(x, y, z)
  return seconds_per_call(function() add:execute(256, x, y, z) end) * 1e6
end

print("\n| A 256-element add | Time |\n|---|---|")
print(("| Require, define and first result, over an empty process | %.2f ms |"):format(
  (process_time(ADD) - process_time("")) * 1e3))
print(("| Warm launch, on arrays | %.2f µs |"):format(launch_time(a, b, out)))
print(("| Warm launch, on plain tables | %.2f µs |"):format(
  launch_time(a:totable(), b:totable(), out:totable())))
