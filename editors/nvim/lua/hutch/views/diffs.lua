--- Diffs in a tab of their own: all files of a turn, or one file side by side.
local buffers = require("hutch.buffers")
local client = require("hutch.client")
local panel = require("hutch.ui.panel")
local patch = require("hutch.ui.patch")
local text = require("hutch.ui.text")
local api = vim.api
local M = {}

local MAX_ACTIONS = 10

local function open_tab(buf)
  vim.cmd("tab sbuffer " .. buf)
end

local function close_tab()
  vim.cmd("diffoff!")
  vim.cmd(#api.nvim_list_tabpages() > 1 and "tabclose" or "bwipeout")
end

--- A read-only buffer with one version of a file.
local function version(path, label, whole, workspace)
  local buf = panel.new()
  vim.bo[buf].modeline = false
  vim.b[buf].hutch_workspace = workspace
  panel.set_text(buf, patch.split(whole))
  panel.name(buf, ("%s (%s)"):format(text.printable(vim.fs.basename(path)), label))
  vim.bo[buf].filetype = vim.filetype.match({ filename = path, buf = buf }) or ""
  panel.map(buf, "q", "Close the diff", close_tab)
  return buf
end

local function side_by_side(old, new)
  open_tab(new)
  vim.cmd.diffthis()
  api.nvim_open_win(old, true, { split = "left" })
  vim.cmd.diffthis()
end

--- The current file as it is, beside itself without a turn's changes.
---@param turn? integer The one shown inline by default, else the file's newest.
function M.split(turn)
  local buf, uri = api.nvim_get_current_buf(), vim.uri_from_bufnr(0)
  local function show(base)
    if not base.text then
      text.notify(("No change of %s stands in this file."):format(turn and "turn " .. turn or "any turn"))
    elseif api.nvim_buf_is_loaded(buf) then
      side_by_side(version(api.nvim_buf_get_name(buf), "without turn " .. base.turn, base.text, uri), buf)
    end
  end
  client.request("hutch/baseText", { uri = uri, turn = turn or vim.b.hutch_inline }, client.or_report(show))
end

local function open_file(workspace, line)
  -- A byte of a name that is not UTF-8 travels as U+EF80 to U+EFFF.
  local path = line.file.path:gsub("\238([\190\191])([\128-\191])", function(high, low)
    return string.char((high:byte() - 188) * 64 + low:byte() - 128)
  end)
  local buf = vim.fn.bufadd(vim.fs.joinpath(vim.uri_to_fname(workspace), path))
  vim.bo[buf].buflisted = true
  open_tab(buf)
  api.nvim_win_set_cursor(0, { math.min(line.row, api.nvim_buf_line_count(buf)), 0 })
end

--- What was asked, what the agent ran, and what it said.
---@param turn hutch.Turn
---@return hutch.Line[]
local function story(turn)
  local width = math.max(vim.o.columns - 12, 20)
  local lines = { {}, { { "Prompt  ", "HutchDim" }, { text.fit(text.prompt(turn), width) } } }
  local ran = vim.tbl_filter(function(action)
    return action.command or action.failed
  end, turn.actions or {})
  if #ran > MAX_ACTIONS then
    table.insert(
      lines,
      { { ("%8s%d earlier ones: hutch show %d"):format("", #ran - MAX_ACTIONS, turn.turn), "HutchDim" } }
    )
  end
  for _, action in ipairs(vim.list_slice(ran, math.max(#ran - MAX_ACTIONS + 1, 1))) do
    table.insert(lines, {
      { ("%-7s "):format(turn.turn .. "." .. action.action), "HutchTurn" },
      { action.failed and "[failed] " or "", "HutchWarning" },
      { text.fit(action.command or action.tool, width - 9) },
    })
  end
  if turn.reply then
    table.insert(lines, { { "Reply   ", "HutchDim" }, { text.fit(turn.reply, width) } })
  end
  return lines
end

---@param told hutch.Line[]
local function show_files(workspace, turn, diff, told)
  local buf = panel.new()
  ---@type hutch.Line[]
  local lines = {
    { { ("Turn %s: %s"):format(turn, text.count(#patch.without_old_names(diff.files), "file")), "HutchTitle" } },
    panel.keys({
      { "<CR>", "open" },
      { "s", "side by side" },
      { "]] [[", "next, previous file" },
      { "q", "close" },
    }),
  }
  vim.list_extend(lines, told)
  for _, left_out in ipairs(diff.skipped) do
    local note = text.printable(("Left out: %s (%s)"):format(left_out.path, left_out.reason))
    table.insert(lines, { { note, "HutchWarning" } })
  end
  vim.list_extend(lines, patch.lines(diff.files))
  panel.show(buf, lines)
  panel.name(buf, "turn " .. turn)
  vim.b[buf].hutch_workspace = workspace
  open_tab(buf)
  panel.plain(0)
  vim.wo[0][0].wrap = false

  local function on_file(action)
    return function()
      local line = lines[vim.fn.line(".")]
      if line.file then
        action(line)
      end
    end
  end
  local function compare(line)
    local file = line.file
    if file.binary then
      return text.notify("That file is binary.")
    end
    local old = version(file.path, "before turn " .. turn, file.oldText, workspace)
    side_by_side(old, version(file.path, "after turn " .. turn, file.newText, workspace))
  end
  local function open(line)
    open_file(workspace, line)
  end
  panel.map(buf, "<CR>", "Open the file", on_file(open))
  panel.map(buf, "s", "Show the file side by side", on_file(compare))
  panel.map(buf, "q", "Close the diff", close_tab)
  for key, flags in pairs({ ["]]"] = "W", ["[["] = "bW" }) do
    panel.map(buf, key, "Go to another file", function()
      vim.fn.search("^[AMD] ", flags)
    end)
  end
  vim.bo[buf].filetype = "hutch"
end

--- All files of a turn together.
---@param turn? string `7`, `7.2` or `r3`; the newest turn by default.
function M.turn(turn)
  local function with_state(result)
    local state = result.workspaces[1]
    local wanted = turn or state.turn
    if not wanted then
      return text.notify("No turns yet.")
    end
    local function show(diff)
      if not tostring(wanted):match("^%d+$") then
        return show_files(state.workspace, wanted, diff, {})
      end
      local function tell(whole)
        show_files(state.workspace, wanted, diff, story(whole))
      end
      client.execute(
        "hutch.show",
        { workspace = state.workspace, turn = tonumber(wanted) },
        client.or_report(tell)
      )
    end
    client.execute("hutch.diff", { workspace = state.workspace, turn = wanted }, client.or_report(show))
  end
  client.request("hutch/state", { workspace = buffers.workspace() }, client.or_report(with_state))
end

return M
