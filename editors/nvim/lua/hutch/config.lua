--- The user's options, checked once.
local M = {}

---@class hutch.Options
---@field cmd? string[] The command that starts the server.
---@field lens? boolean Show code lenses.
---@field blame? boolean Show turn blame.
---@field picker? "float"|"select" Pick turns in Hutch's own window, or with `vim.ui.select`.
---@field settings? table<string, any> Hutch's settings; they overrule its files.

local DEFAULTS = { cmd = { "hutch-ls" }, lens = true, blame = false, picker = "float", settings = {} }

local function is_boolean(value)
  return type(value) == "boolean"
end

local function is_command(value)
  return vim.islist(value)
    and #value > 0
    and vim.iter(value):all(function(word)
      return type(word) == "string"
    end)
end

local function is_picker(value)
  return value == "float" or value == "select"
end

local function is_record(value)
  return type(value) == "table" and value[1] == nil
end

local RULES = {
  cmd = { is_command, 'a list of strings, such as { "hutch-ls" }' },
  lens = { is_boolean, "true or false" },
  blame = { is_boolean, "true or false" },
  picker = { is_picker, '"float" or "select"' },
  settings = { is_record, "a table, such as { max_turns = 200 }" },
}

M.options = vim.deepcopy(DEFAULTS)

--- What was wrong with the options last given.
---@type string[]
M.problems = {}

--- A bad option keeps its default.
---@param given? hutch.Options
function M.set(given)
  M.options, M.problems = vim.deepcopy(DEFAULTS), {}
  if given ~= nil and type(given) ~= "table" then
    M.problems = { "setup() takes a table of options." }
    return
  end
  for name, value in pairs(given or {}) do
    local rule = RULES[name]
    if not rule then
      table.insert(M.problems, ("Unknown option `%s`. See :help hutch-options."):format(name))
    elseif not rule[1](value) then
      table.insert(M.problems, ("The option `%s` must be %s."):format(name, rule[2]))
    else
      M.options[name] = value
    end
  end
end

return M
