--- Words for the screen. Prompts and paths come from outside, and pass through `printable` first.
local M = {}

-- Bidirectional controls and line separators, which reorder or break a line, and the C1 controls.
local INVISIBLE = { "\216\156", "\226\128[\142\143\168-\174]", "\226\129[\166-\169]", "\194[\128-\159]" }

local function escape(character)
  return ("<%02x>"):format(vim.fn.char2nr(character))
end

--- One line, with every control character spelled out.
---@param text string
---@return string
function M.printable(text)
  text = text:gsub("[\t\r\n]+", " "):gsub("[%z\1-\31\127]", function(control)
    return ("<%02x>"):format(control:byte())
  end)
  for _, pattern in ipairs(INVISIBLE) do
    text = text:gsub(pattern, escape)
  end
  return text
end

--- Printable, and cut to at most `width` screen cells.
---@param text string
---@param width integer
---@return string
function M.fit(text, width)
  -- No screen cell is worth more than a few bytes, and a prompt can be megabytes long.
  local shown = vim.fn.strcharpart(M.printable(text:sub(1, 8 * width + 8)), 0, width + 1)
  if vim.api.nvim_strwidth(shown) <= width then
    return shown
  end
  repeat
    shown = vim.fn.strcharpart(shown, 0, vim.fn.strchars(shown) - 1)
  until shown == "" or vim.api.nvim_strwidth(shown) < width
  return shown .. "…"
end

--- Exactly `width` screen cells.
---@param text string
---@param width integer
---@return string
function M.column(text, width)
  local shown = M.fit(text, width)
  return shown .. (" "):rep(width - vim.api.nvim_strwidth(shown))
end

---@param count integer
---@param noun string
---@return string
function M.count(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

--- Seconds since 1970 of an RFC 3339 time in UTC. `os.time` would read it as local time.
---@param time string
local function seconds(time)
  local year, month, day, hour, minute, second = time:match("^(%d+)-(%d+)-(%d+)T(%d+):(%d+):(%d+)")
  -- Years that begin in March have their leap day last.
  local years, months = year - (tonumber(month) <= 2 and 1 or 0), (month + 9) % 12
  local leap_days = math.floor(years / 4) - math.floor(years / 100) + math.floor(years / 400)
  local days = 365 * years + leap_days + math.floor((153 * months + 2) / 5) + day - 719469
  return ((days * 24 + hour) * 60 + minute) * 60 + second
end

---@param time string
---@return string
function M.age(time)
  local elapsed = os.time() - seconds(time)
  for _, unit in ipairs({ { 86400, "d" }, { 3600, "h" }, { 60, "min" } }) do
    if elapsed >= unit[1] then
      return ("%d %s ago"):format(math.floor(elapsed / unit[1]), unit[2])
    end
  end
  return "just now"
end

---@param turn hutch.Turn
---@return string
function M.prompt(turn)
  return turn.prompt ~= "" and turn.prompt or "(no prompt)"
end

--- How much of a file, a hunk or a turn's code has been taken back, if any.
---@param amount? string A `takenBack`.
---@param whole? string The words for all of it.
---@return string?
function M.taken_back(amount, whole)
  return ({ all = whole or "taken back", part = "partly taken back" })[amount]
end

--- Keep routine messages under 60 characters: in 80 columns a longer one ends in a hit-enter prompt.
---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify("Hutch: " .. M.printable(message), level or vim.log.levels.INFO)
end

---@param failure hutch.Error
---@return string
function M.explain(failure)
  return vim.trim(failure.message .. " " .. (failure.hint or ""))
end

return M
