--- Hutch's public functions. See `:help hutch-api`.
local M = {}

--- Optional: the plugin works without it.
---@param options? hutch.Options
function M.setup(options)
  -- Some plugin managers load no `plugin/` from a subfolder. A second load does nothing.
  vim.cmd.runtime("plugin/hutch.lua")
  local config = require("hutch.config")
  local before = config.options
  config.set(options)
  for _, problem in ipairs(config.problems) do
    -- Later, as an error during start-up stops Neovim at a prompt.
    vim.schedule_wrap(require("hutch.ui.text").notify)(problem, vim.log.levels.ERROR)
  end
  if package.loaded["hutch.client"] and require("hutch.client").wanted() then
    local now = config.options
    if not vim.deep_equal({ before.cmd, before.settings }, { now.cmd, now.settings }) then
      require("hutch.watch").restart()
    end
    require("hutch.views.layers").refresh()
  end
end

--- The last state heard of the current buffer's workspace. Never waits.
---@return hutch.Status?
function M.status()
  local state = require("hutch.status").current()
  return state and vim.deepcopy(state)
end

--- Such as `Hutch: turn 3  ● working`, or nothing where there is no history. Never waits.
---@return string
function M.statusline()
  local client = require("hutch.client")
  if not client.wanted() then
    vim.schedule(function()
      require("hutch.watch")
      client.ensure()
    end)
  end
  return require("hutch.status").line()
end

local function in_current_folder(params)
  require("hutch.watch")
  return vim.tbl_extend("keep", params or {}, { workspace = vim.uri_from_fname(vim.fn.getcwd()) })
end

--- Run one of the server's commands, such as `hutch.rewind`. It asks the person nothing.
---@param command string
---@param options? table
---@param callback? hutch.Callback Without one, a failure is shown.
function M.execute(command, options, callback)
  local client = require("hutch.client")
  client.execute(command, in_current_folder(options), callback or client.or_report())
end

---@return fun(params: table, callback?: hutch.Callback)
local function event(method)
  return function(params, callback)
    vim.validate("params", params, "table")
    vim.validate("callback", callback, "function", true)
    local client = require("hutch.client")
    params = in_current_folder(params)
    -- Taken now, so that an edit made right after this call falls after the checkpoint.
    params.buffers = require("hutch.buffers").unsaved()
    client.request(method, vim.deepcopy(params), callback or client.or_report())
  end
end

M.turn_begin = event("hutch/turnBegin")
M.turn_end = event("hutch/turnEnd")
M.action_begin = event("hutch/actionBegin")
M.action_end = event("hutch/actionEnd")
M.session_end = event("hutch/sessionEnd")

return M
