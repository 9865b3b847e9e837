--- The last state heard of each workspace. Reading it asks nobody.
local buffers = require("hutch.buffers")
local client = require("hutch.client")
local text = require("hutch.ui.text")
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

--- The state of the innermost workspace that holds `uri`.
---@param uri string
---@return hutch.Status?
function M.around(uri)
  local path = path_of(uri)
  while path and not states[path] do
    path = path:match("^(.*)/")
  end
  return path and states[path]
end

--- That of the current buffer, or else of the current folder.
---@return hutch.Status?
function M.current()
  return M.around(buffers.workspace())
end

--- Among several workspaces, `title` gets the name of the one that holds `uri`.
---@param title string
---@param uri string
---@return string
function M.named(title, uri)
  local state = vim.tbl_count(states) > 1 and M.around(uri)
  return state and ("%s: %s"):format(text.fit(vim.fs.basename(state.root), 30), title) or title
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
  local taken_back = text.taken_back(state.takenBack, "code taken back")
  add(state.turn, ("turn %d"):format(state.turn or 0) .. (taken_back and (" (%s)"):format(taken_back) or ""))
  add(#state.openTurns > 0, "● working")
  add(state.pendingHunks > 0, ("%d to review"):format(state.pendingHunks))
  add(#state.redo > 0, "↷ redo")
  add(state.pendingRestore, "! needs :Hutch recover")
  add(#state.failures > 0, "! a checkpoint failed")
  return #parts > 0 and "Hutch: " .. table.concat(parts, "  ") or ""
end

return M
