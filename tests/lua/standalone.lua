-- What needs the real interpreter: loading the shared module, printing, and Ctrl-C.
local kc = require "kernelcast"
local t = require "support"

local function output_of(script)
  local child = assert(io.popen(("'%s' -e '%s'"):format(arg[-1], script)))
  local output = child:read("a")
  assert(child:close())
  return output
end

t.test("print looks like Lua's", function()
  local script = [[
    local function show(i, x) print(i, x, i > 1, nil, "i = " .. i .. "!", x * 4) print() end
    show(3, 0.25)
    require("kernelcast").kernel(show):execute(1, 3, 0.25)]]
  t.same(output_of(script), ("3\t0.25\ttrue\tnil\ti = 3!\t1.0\n\n"):rep(2))
end)

t.test("print keeps every digit", function()
  local script = [[require("kernelcast").kernel(function(x) print(1 / x) end):execute(1, 3)]]
  t.same(output_of(script), "0.3333333333333333\n")
end)

t.test("Ctrl-C ends an endless kernel", function()
  local spin = kc.kernel(function(a, step)
    local x = 0
    while x < 10 do x = (x + step) % 1000 end
    a[1] = x
  end)
  local a, signaller = {0}, nil
  t.run(spin, 1, a, 4)
  t.fails(function()
    signaller = io.popen("sleep 0.3; kill -INT $PPID")
    spin:execute(1, a, 0)
  end, "interrupted!")
  signaller:close()
  t.run(spin, 1, a, 7)
  t.same(a, {14})
end)

t.test("Ctrl-C in a wait cancels the queued work", function()
  local script = [[
    local kc = require "kernelcast"
    local count, a = kc.kernel(function(n) n[1] = n[1] + 1 end), kc.array("i64", 1)
    local event = kc.Stream():execute(count, {1, passes = 1 << 40}, a)
    print(pcall(function()
      Signaller = io.popen("sleep 0.2; kill -INT $PPID")
      return a[1]
    end))
    print(pcall(event.wait, event))]]
  t.contains(output_of(script), "interrupted!", "was cancelled")
end)

t.finish()
