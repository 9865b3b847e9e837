--- The last state heard of each workspace. Reading it asks nobody.
local buffers = require("hutch.buffers")
local client = require("hutch.client")
local M = {}

--- By the root's path.
---@type table<string, hutch.Status>
local states = {}
local asked, answered = 0, 0

local function path_of(uri)
  return (vim.fs.normalize(vim.uri_to_fname(uri), { expand_env = false }):gsub("/$", ""))
end

function M.refresh()
  asked = asked + 1
  local question = asked
  local function keep(_, result)
    -- Answers can overtake each other.
    if question > answered then
      answered, states = question, {}
      for _, state in ipairs(result and result.workspaces or {}) do
        states[path_of(state.workspace)] = state
      end
      client.announce("HutchStatus")
      vim.cmd.redrawstatus({ bang = true })
    end
  end
  if client.running() then
    client.request("hutch/state", vim.empty_dict(), keep)
  else
    keep()
  end
end

--- Have the server follow the workspace that holds `uri`, which may be outside the current folder.
---@param uri string
function M.add(uri)
  client.request("hutch/state", { workspace = uri }, M.refresh)
end

--- The state of the innermost workspace that holds the current buffer, or else the current folder.
---@return hutch.Status?
function M.current()
  local path = path_of(buffers.workspace())
  while path and not states[path] do
    path = path:match("^(.*)/")
  end
  return path and states[path]
end

--- Numbers and fixed words only, so it is safe in any kind of 'statusline' item.
---@return string
function M.line()
  local state = M.current()
  if client.failure then
    return "Hutch: stopped"
  elseif not state then
    return ""
  end
  local parts = {}
  local function add(condition, part)
    if condition then
      table.insert(parts, part)
    end
  end
  add(state.turn, ("turn %d"):format(state.turn or 0))
  add(#state.openTurns > 0, "● working")
  add(#state.redo > 0, "↷ redo")
  add(state.pendingRestore, "! needs :Hutch recover")
  add(#state.failures > 0, "! a checkpoint failed")
  return #parts > 0 and "Hutch: " .. table.concat(parts, "  ") or ""
end

return M
