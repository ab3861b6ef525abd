-- Streams, events and progress on the unit under test, and what a script may do beside queued work.
-- luacheck: read globals host
local kc = require "kernelcast"
local t = require "support"
local test, same, fails = t.test, t.same, t.fails

local context = kc.Context(t.unit, {dtype = "i64"})
local makers = {function(n) return context:zeros(n) end, function(n) return kc.array("i64", n) end}

-- One kernel serves for all. The field makes its messages differ from those of the library.
local add = kc.kernel(function(s, from)
  local i = kc.global_id(1)
  s.to[i] = s.to[i] + from[i]
end)

-- A slow launch would outlast the script's next few lines, if they did not wait for it.
local PASSES = t.unit == "opencl" and 300 or 20000
local slow, endless = {1, passes = PASSES}, {1, passes = 1 << 40}

local function after_position(message) return (message:gsub("^.-:%d+: ", "")) end

test("work runs in order, and gives reports and times", function()
  local stream, a, out = kc.Stream(), context:zeros(3), kc.array("i64", 3)
  local start = stream:mark()
  stream:copy(a, {1, 2, 3})
  local launch = stream:execute(add, {3, passes = 2}, {to = a}, a)
  stream:copy(a:slice(1, 2, 2), -1)
  local last = stream:copy(out, a)
  t.check_unit(launch:wait())
  assert(start:elapsed(last) > 0 and last:elapsed(start) < 0)
  same({out, last:done(), launch:progress()}, {{4, -1, 12}, true, 1.0})
  t.check_unit(launch:report())
  stream:wait()
end)

test("a launch returns at once, makes progress and can be cancelled", function()
  local stream, input = kc.Stream(), kc.array("i64", {1})
  local launch = stream:execute(add, endless, {to = context:zeros(1)}, input)
  local follower = kc.Stream():mark(launch)
  while launch:progress() == 0 do launch:done(0.001) end
  same({launch:done(), follower:done(0.03), launch:report(), input[1]}, {false, false, nil, 1})
  assert(launch:progress() < 1)
  launch:cancel()
  assert(follower:done(math.huge))
  fails(function() launch:wait() end, "cancelled")
  fails(function() follower:wait() end, "cancelled")
  stream:mark():wait()
end)

test("a failure comes at the wait, as a synchronous launch gives it", function()
  local stream, a, b = kc.Stream(), context:zeros(1), kc.array("i64", 1)
  local expected = fails(function() add:execute(2, {to = a}, {1, 1}) end, "'s.to'", "index 2")
  local function check(waiter) same(fails(function() waiter:wait() end), expected) end
  local bad = stream:execute(add, 2, {to = a}, {1, 1})
  local skipped, follower = stream:copy(b, 5), kc.Stream():mark(bad)
  local busy = kc.Stream()
  busy:execute(add, slow, {to = context:zeros(1)}, {1})
  local reader = busy:copy(context:zeros(1), a)
  check(follower)
  check(stream)
  check(reader)
  stream:wait()
  check(bad)
  check(skipped)
  same(b, {0})
  stream:copy(b, 6):wait()
  same(b, {6})
end)

test("what is wrong with a request is refused at once", function()
  local stream, a = kc.Stream(), context:zeros(1)
  same(after_position(fails(function() stream:execute(add, -1, {to = a}, a) end, "streams.lua:")),
    after_position(fails(function() add:execute(-1, {to = a}, a) end)))
  fails(function() stream:execute(add, 1, {to = {0}}, a) end, "'s.to'", "plain table", "kc.array")
  fails(function() stream:execute(add, {1, progress = print}, {to = a}, a) end, "event:progress()")
  fails(function() stream:execute(print, 1) end, "kernelcast.kernel expected")
  fails(function() stream:copy({0}, a) end, "kernelcast.array expected")
  fails(function() stream:copy(a, context:zeros(2)) end, "streams.lua:")
  fails(function() stream:copy(a, {1, 2}) end, "a table of 2 to an array of 1")
  fails(function() stream:mark(stream) end, "kernelcast.event expected")
  fails(function() stream:mark():done(0 / 0) end, "seconds")
  fails(function() stream.wait() end, "kernelcast.stream expected")
  fails(function() kc.Stream("cpu") end, "no unit")
  stream:wait()
  same(a, {0})
end)

test("using an array waits for the work on it", function()
  local stream = kc.Stream()
  for _, make in ipairs(makers) do
    for _, use in ipairs {
      function(a) return a[1] end,
      function(a) return a:slice(1):totable()[1] end,
      function(a) return kc.array("i64", 1):assign(a)[1] end,
      function(a) return kc.adapt("auto", a)[1] end,
      function(a)
        local out = {0}
        t.run(add, 1, {to = out}, a)
        return out[1]
      end,
      function(a, input) input[1] = 1000; return a[1] end,
      function(a, input) input:fill(1000); return a[1] end,
    } do
      local a, input = make(1), make(1):fill(1)
      stream:execute(add, slow, {to = a}, input)
      same(use(a, input), PASSES)
    end
  end
end)

test("an array that failed work was to write raises that failure, once", function()
  for _, make in ipairs(makers) do
    local a, later = make(1), make(1)
    do
      local stream = kc.Stream()
      stream:execute(add, 2, {to = make(1)}, {1, 1})
      stream:copy(a, 1):done(math.huge)
      kc.Stream():copy(later, a)
    end
    collectgarbage()
    fails(function() host.lend(a, host.i64, 0, false, 1, 8) end, "not an array")
    fails(function() return later[1] end, "'s.to'", "index 2")
    fails(function() return a:totable() end, "'s.to'", "index 2")
    same({a, later}, {{0}, {0}})
  end
end)

test("a plain table is read when the work is queued", function()
  local stream, a, values = kc.Stream(), context:zeros(1), {5}
  stream:execute(add, slow, {to = context:zeros(1)}, {1})
  stream:copy(a, values)
  stream:execute(add, 1, {to = a}, values)
  values[1] = 0
  collectgarbage()
  same(a, {10})
end)

test("queued work keeps all that it needs, for no longer than it must", function()
  for _, make in ipairs(makers) do
    local out, alive = make(1), setmetatable({}, {__mode = "k"})
    local event = (function()
      local stream, scratch = kc.Stream(), make(1)
      alive[scratch] = true
      stream:execute(add, slow, {to = scratch:slice(1)}, make(1):fill(2))
      return stream:copy(out, scratch)
    end)()
    collectgarbage()
    same(out, {2 * PASSES})
    collectgarbage()
    assert(event:done() and not next(alive))
  end
end)

test("any mixture of streams and arrays gives what one order would", function()
  math.randomseed(1)
  local streams, arrays, model = {}, {}, {}
  for i = 1, 4 do streams[i], arrays[i], model[i] = kc.Stream(), makers[i % 2 + 1](1), 0 end
  for step = 1, 500 do
    local s, to, from = math.random(4), math.random(4), math.random(4)
    local action = math.random(7)
    if action <= 2 and to ~= from then
      streams[s]:execute(add, {1, passes = 9}, {to = arrays[to]}, arrays[from])
      model[to] = model[to] + 9 * model[from]
    elseif action == 3 then
      local fresh = makers[math.random(2)](1)
      streams[s]:copy(fresh, arrays[from])
      arrays[to], model[to] = fresh, model[from]
    elseif action == 4 then
      arrays[to][1], model[to] = step, step
    elseif action == 5 then
      streams[s] = kc.Stream()
      collectgarbage("step", 100)
    else
      same(arrays[from][1], model[from])
    end
  end
end)

test("work on memory that the host can reach is waited for", function()
  local stream, memory = kc.Stream(), kc.array("i64", 1)
  local event = stream:execute(add, slow, {to = memory}, {1})
  local lent = host.lend(memory, host.i64, 0, false, 1, 8)
  assert(event:done())
  assert(stream:execute(add, slow, {to = lent}, {1}):done())
  assert(stream:execute(add, slow, {to = memory}, {1}):done())
  fails(function() stream:execute(add, 2, {to = kc.array("i64", 1)}, lent) end, "index 2")
  assert(host.revoke(lent))
  fails(function() stream:copy(lent, 1) end, "taken back")
  fails(function() stream:copy(memory, lent) end, "taken back")
  same(memory, {3 * PASSES})
end)

test("closing waits, unless an error is leaving the block", function()
  local a = context:zeros(1)
  local event
  do
    local stream <close> = kc.Stream()
    event = stream:execute(add, slow, {to = a}, {1})
  end
  assert(event:done())
  local stream = kc.Stream()
  for _, closing in ipairs {function() return stream end, function() return event end} do
    fails(function()
      event = stream:execute(add, 2, {to = a}, {1, 1})
      local _ <close> = closing()
    end, "index 2")
    fails(function()
      event = stream:execute(add, endless, {to = a}, {1})
      local _ <close> = closing()
      error("mine")
    end, "mine")
    fails(function() event:wait() end, "cancelled")
  end
end)

test("a synchronous launch tells its progress, and can be cancelled", function()
  local out, seen = {0}, {}
  local function watched(progress) return {1, passes = endless.passes, progress = progress} end
  fails(function()
    add:execute(watched(function(done)
      seen[#seen + 1] = done
      collectgarbage()
      t.run(add, 1, {to = {0}}, {1})
      if done > 0 then return false end
    end), {to = out}, {1})
  end, "cancelled")
  assert(seen[#seen] > 0 and seen[#seen] < 1)
  fails(function() add:execute(watched(function() error("mine") end), {to = out}, {1}) end, "mine")
  fails(coroutine.wrap(function() add:execute(watched(coroutine.yield), {to = out}, {1}) end),
    "yield")
  same(out, {0})
  t.run(add, {1, passes = PASSES, progress = function() end}, {to = out}, {1})
  same(out, {PASSES})
  fails(function() add:execute({2, progress = function() end}, {to = out}, {1, 1}) end, "'s.to'")
  fails(function() add:execute({1, progress = 1}, {to = out}, {1}) end, "must be a function")
end)

test("the host may revoke memory from a progress function", function()
  local memory, passes, seen = kc.array("i64", 1), PASSES, nil
  while not seen do
    local lent = host.lend(memory:fill(0), host.i64, 0, false, 1, 8)
    passes = passes * 4
    t.run(add, {1, passes = passes, progress = function()
      seen = host.revoke(lent) and host.latest_loan()
    end}, {to = lent}, {1})
  end
  same(seen, passes)
end)

t.finish()
