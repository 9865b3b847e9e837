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

local function set_version(buf, path, label, whole)
  panel.set_text(buf, patch.split(whole))
  panel.name(buf, ("%s (%s)"):format(text.printable(vim.fs.basename(path)), label))
end

--- A read-only buffer with one version of a file.
local function version(path, label, whole, workspace)
  local buf = panel.new()
  vim.bo[buf].modeline = false
  vim.b[buf].hutch_workspace = workspace
  set_version(buf, path, label, whole)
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
  local buf = vim.fn.bufadd(buffers.file_in(workspace, line.file.path))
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

--- Call `redraw` after each change of history, for as long as the buffer lives.
local function follow_history(buf, redraw)
  api.nvim_create_autocmd("User", {
    pattern = "HutchHistory",
    callback = function()
      if not api.nvim_buf_is_valid(buf) then
        return true
      end
      redraw()
    end,
  })
end

---@class hutch.Subject What a diff is of.
---@field asked table The options of `hutch.diff`.
---@field title string
---@field before string The name of the old side.
---@field after string

---@return hutch.Subject
local function subject_of(workspace, ref)
  local asked = { workspace = workspace, turn = ref }
  if ref:match("^%d[%d.]*$") or ref:match("^r%d+$") then
    return {
      asked = asked,
      title = "Turn " .. ref,
      before = "before turn " .. ref,
      after = "after turn " .. ref,
    }
  end
  asked.to = "now"
  local name = text.fit(ref, 40)
  return { asked = asked, title = "Since " .. name, before = "at " .. name, after = "now" }
end

--- The new side is without the hunks that were taken back, and its name says so.
---@param subject hutch.Subject
---@param file hutch.FileDiff
local function compare(subject, file)
  if file.binary then
    return text.notify("That file is binary.")
  end
  local workspace = subject.asked.workspace
  local function label(shown)
    local facts = { subject.after }
    facts[#facts + 1] = shown.note
    facts[#facts + 1] = text.taken_back(shown.takenBack)
    return table.concat(facts, ", ")
  end
  local new = version(file.path, label(file), file.standingText or file.newText, workspace)
  side_by_side(version(file.path, subject.before, file.oldText, workspace), new)
  follow_history(new, function()
    client.execute(
      "hutch.diff",
      vim.tbl_extend("force", subject.asked, { path = file.path }),
      function(_, diff)
        if diff and api.nvim_buf_is_valid(new) then
          local now = patch.without_old_names(diff.files)[1] or { newText = file.oldText }
          set_version(new, file.path, label(now), now.standingText or now.newText)
        end
      end
    )
  end)
end

---@param subject hutch.Subject
---@param diff hutch.Diff
---@param turn? hutch.Turn
---@return hutch.Line[]
local function page(subject, diff, turn)
  local files = text.count(#patch.without_old_names(diff.files), "file")
  local taken_back = turn and text.taken_back(turn.takenBack, turn.active and "code taken back" or "undone")
  local lines = {
    {
      { ("%s: %s"):format(subject.title, files), "HutchTitle" },
      { taken_back and ("  [%s]"):format(taken_back) or "", "HutchWarning" },
    },
    panel.keys({
      { "<CR>", "open" },
      { "s", "side by side" },
      { "]] [[", "next, previous file" },
      { "q", "close" },
    }),
  }
  vim.list_extend(lines, turn and story(turn) or {})
  for _, left_out in ipairs(diff.skipped) do
    local note = text.printable(("Left out: %s (%s)"):format(left_out.path, left_out.reason))
    table.insert(lines, { { note, "HutchWarning" } })
  end
  return vim.list_extend(lines, patch.lines(diff.files))
end

---@param subject hutch.Subject
---@param callback hutch.Callback Its result is the page's lines.
local function load_page(subject, callback)
  client.execute("hutch.diff", subject.asked, function(failure, diff)
    if failure or not subject.asked.turn:match("^%d+$") then
      return callback(failure, diff and page(subject, diff))
    end
    client.execute("hutch.show", subject.asked, function(problem, turn)
      callback(problem, turn and page(subject, diff, turn))
    end)
  end)
end

---@param subject hutch.Subject
---@param lines hutch.Line[]
local function show_files(subject, lines)
  local buf = panel.new()
  panel.show(buf, lines)
  panel.name(buf, (subject.title:gsub("^%u", string.lower)))
  vim.b[buf].hutch_workspace = subject.asked.workspace
  open_tab(buf)
  panel.plain(0)
  vim.wo[0][0].wrap = false
  follow_history(buf, function()
    load_page(subject, function(_, fresh)
      if fresh and api.nvim_buf_is_valid(buf) then
        lines = fresh
        panel.show(buf, lines)
      end
    end)
  end)

  local function map_on_file(key, description, action)
    panel.map(buf, key, description, function()
      local line = lines[vim.fn.line(".")]
      if line.file then
        action(line)
      end
    end)
  end
  map_on_file("<CR>", "Open the file", function(line)
    open_file(subject.asked.workspace, line)
  end)
  map_on_file("s", "Show the file side by side", function(line)
    compare(subject, line.file)
  end)
  panel.map(buf, "q", "Close the diff", close_tab)
  for key, flags in pairs({ ["]]"] = "W", ["[["] = "bW" }) do
    panel.map(buf, key, "Go to another file", function()
      vim.fn.search("^[AMDR] ", flags)
    end)
  end
  vim.bo[buf].filetype = "hutch"
end

--- All files of a turn together, or all that have changed since a named checkpoint.
---@param ref? string `7`, `7.2`, `r3` or a name; the newest turn by default.
function M.turn(ref)
  local function with_state(result)
    local state = result.workspaces[1]
    if not (ref or state.turn) then
      return text.notify("No turns yet.")
    end
    local subject = subject_of(state.workspace, ref or tostring(state.turn))
    local function show(lines)
      show_files(subject, lines)
    end
    load_page(subject, client.or_report(show))
  end
  client.request("hutch/state", { workspace = buffers.workspace() }, client.or_report(with_state))
end

return M
