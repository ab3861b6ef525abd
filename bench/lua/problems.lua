-- The benchmarks, in the Lua that 5.4 and LuaJIT share. `item` computes element i of `out`, and
-- `inputs` makes its other arguments, the same on every side.
local sqrt, exp, log, abs = math.sqrt, math.exp, math.log, math.abs

-- Lehmer's generator, whose products are exact in a double.
local function uniform(count, low, high, seed)
  local values = {}
  for i = 1, count do
    seed = seed * 16807 % 2147483647
    values[i] = low + (high - low) * seed / 2147483647
  end
  return values
end

local function normal(d)
  local k = 1 / (1 + 0.2316419 * abs(d))
  local series = (1.330274429 * k - 1.821255978) * k + 1.781477937
  series = ((series * k - 0.356563782) * k + 0.31938153) * k
  local tail = series * exp(-0.5 * d * d) * 0.39894228
  return d > 0 and 1 - tail or tail
end

-- A problem with `width` is over a square: it gets a column and a row in place of i.
return {
  {
    name = "Triad, 2^21", size = 2097152,
    inputs = function(n) return uniform(n, 0, 1, 1), uniform(n, 0, 1, 2), 3.5 end,
    item = function(i, out, a, b, scale) out[i] = a[i] + scale * b[i] end,
  },
  {
    name = "Mandelbrot, 512^2, 256 steps", size = 262144, width = 512,
    inputs = function() return 512, 256 end,
    item = function(column, row, out, width, limit)
      local cx, cy = -2 + column * 2.5 / width, -1.25 + row * 2.5 / width
      local x, y, count = 0.0, 0.0, 0
      while count < limit and x * x + y * y <= 4 do
        x, y, count = x * x - y * y + cx, 2 * x * y + cy, count + 1
      end
      out[(row - 1) * width + column] = count
    end,
  },
  {
    name = "Black-Scholes, 2^19", size = 524288,
    inputs = function(n)
      return uniform(n, 5, 30, 1), uniform(n, 1, 100, 2), uniform(n, 0.25, 10, 3), 0.02, 0.3
    end,
    item = function(i, out, spot, strike, years, rate, volatility)
      local spread = volatility * sqrt(years[i])
      local d = (log(spot[i] / strike[i]) + (rate + volatility ^ 2 / 2) * years[i]) / spread
      out[i] = spot[i] * normal(d) - strike[i] * exp(-rate * years[i]) * normal(d - spread)
    end,
  },
  {
    name = "N-body, 2048", size = 2048,
    inputs = function(n)
      return uniform(n, -1, 1, 1), uniform(n, -1, 1, 2), uniform(n, -1, 1, 3)
    end,
    item = function(i, out, x, y, z)
      local ax, ay, az = 0.0, 0.0, 0.0
      for j = 1, #x do
        local dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
        local inverse = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01)
        local pull = inverse * inverse * inverse
        ax, ay, az = ax + dx * pull, ay + dy * pull, az + dz * pull
      end
      out[i] = sqrt(ax * ax + ay * ay + az * az)
    end,
  },
  {
    name = "Matrix product, 256^3", size = 65536, width = 256,
    inputs = function(n) return uniform(n, 0, 1, 1), uniform(n, 0, 1, 2), 256 end,
    item = function(column, row, out, a, b, width)
      local sum = 0.0
      for k = 1, width do sum = sum + a[(row - 1) * width + k] * b[(k - 1) * width + column] end
      out[(row - 1) * width + column] = sum
    end,
  },
}
