-- Each limit of docs/limits.md that a Lua kernel can pass.
local kc = require "kernelcast"
local t = require "support"

local function lines(line, count)
  local all = {}
  for k = 1, count do all[k] = line:gsub("K", k):gsub("J", k + 1) end
  return table.concat(all, "\n")
end

local function launch(body, before)
  local text = ("%s\nreturn function(a) local x = a[1] %s a[1] = x end"):format(before or "", body)
  local chunk = assert(load(text, "=script", "t", {kc = kc, print = print}))
  kc.kernel(chunk(), {unit = "vm"}):execute(1, kc.array("f64", 1))
end

-- A count within the limit, one past it, the refusal, and the kernel's body and what precedes it.
for _, row in ipairs {
  {5000, 30000, "more than 65536 registers or labels", function(n)
    return lines("if x == K then x = x + 0.5 end", n)
  end},
  {250, 3000, "more than 255 numbers and arrays", function(n)
    return lines("x = x + gK[1]", n), lines("gK = kc.array('f64', 1)", n)
  end},
  {60, 1000, "calls nest more than 64 deep", function(n)
    return "x = f1(x)", lines("function fJ(x) return x end function fK(x) return fJ(x) + 1 end", n)
  end},
  {990, 1 << 40, "calls nest past the limit of 1000", function(n)
    return "x = f(#a + " .. n .. ")", "function f(n) return n > 0 and f(n - 1) + 1 or 0 end"
  end},
  {255, 3000, "at most 255", function(n) return "x = ({" .. lines("x,", n) .. "})[1]" end},
  {1 << 20, 1 << 40, "past the limit of 1048576 bytes", function(n)
    return "x = kc.local_array(" .. n .. ", 'u8')[1]"
  end},
  {1 << 16, 1 << 40, "past the limit of 65536 bytes", function(n)
    return "x = kc.private(" .. n .. ", 'u8')[1]"
  end},
  {32, 200, "can show 32 numbers", function(n) return "print(x" .. (", x"):rep(n - 1) .. ")" end},
} do
  local within, past, refusal, write = table.unpack(row)
  t.test(refusal, function()
    launch(write(within))
    t.fails(function() launch(write(past)) end, refusal)
  end)
end

t.test("an endless file is refused", function()
  t.fails(function() kc.load("/dev/zero") end, "a module is at most 64 MiB")
end)

t.finish()
