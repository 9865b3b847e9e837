--- Restores from start to end: picking a target, the preview, and saying how it went.
local Dialog = require("hutch.restore.dialog")
local Preview = require("hutch.restore.preview")
local buffers = require("hutch.buffers")
local client = require("hutch.client")
local config = require("hutch.config")
local plan = require("hutch.restore.plan")
local status = require("hutch.status")
local text = require("hutch.ui.text")
local M = {}

local LISTED_TURNS = 100

--- Run a command; if the server needs to know whose turn is meant, ask, and run it again.
local function execute(command, options, on_result)
  client.execute(command, options, function(failure, result)
    if not (failure and failure.kind == "ambiguous-session") then
      return client.or_report(on_result)(failure, result)
    end
    local question = { prompt = "Which session?", kind = "hutch.session", format_item = text.printable }
    vim.ui.select(failure.choices, question, function(session)
      if session then
        options.session = session
        execute(command, options, on_result)
      end
    end)
  end)
end

--- List the files that got conflict markers in the quickfix list, and go to the first marker.
local function go_to_markers(paths, workspace)
  local state, items = status.around(workspace), {}
  if not state then
    return
  end
  for index, path in ipairs(paths) do
    items[index] =
      { filename = buffers.file_in(state.workspace, path), pattern = "^<<<<<<< ", text = "conflict" }
  end
  if #items > 0 then
    vim.fn.setqflist({}, " ", { title = "Hutch: conflict markers", items = items })
    -- With 'nohidden', unsaved text keeps Neovim in its buffer. The list is there all the same.
    vim.cmd.cfirst({ mods = { emsg_silent = true, silent = true } })
  end
end

--- Open a window with `lines`, and with a key that yanks `command`, if there is one.
local function show(workspace, lines, command, other_key)
  local dialog = Dialog.open(workspace)
  dialog:show("Hutch", lines, { { "q", "close" }, command and { "y", "yank the command" } or other_key })
  if command then
    dialog:map("y", "Yank the command", function()
      vim.fn.setreg(vim.v.register, command)
      dialog:close()
    end)
  end
  return dialog
end

local function fork(workspace, checkpoint)
  text.notify("Forking the conversation…")
  ---@param forked hutch.Forked
  local function tell(forked)
    show(workspace, plan.forked(forked), forked.resume)
  end
  client.execute("hutch.fork", { workspace = workspace, checkpoint = checkpoint }, client.or_report(tell))
end

---@param result hutch.Restored
local function report(result, workspace)
  go_to_markers(result.outcome == "applied" and result.marked or {}, workspace)
  local lines, outcome, offer = plan.aftermath(result), plan.outcome(result), result.forkOffer
  if #lines == 0 then
    -- A longer message would end in a hit-enter prompt.
    return text.notify(text.fit(outcome, math.max(vim.v.echospace - #"Hutch: ", 1)))
  end
  table.insert(lines, 1, { { outcome } })
  local dialog = show(workspace, lines, result.resume, offer and { "f", "fork" })
  if offer then
    dialog:map("f", "Fork the conversation", function()
      dialog:close()
      fork(workspace, offer.checkpoint)
    end)
  end
end

--- Restore at once. Only a conflict or a stale plan, which write nothing, lead to a preview.
---@param command string
---@param options table
function M.apply(command, options)
  options.offerFork = command ~= "hutch.recover" or nil
  execute(command, options, function(result)
    if result.outcome == "conflict" or result.outcome == "stale" then
      options.expect = nil
      M.preview(command, options, result.outcome == "stale" and plan.outcome(result) or nil)
    else
      report(result, options.workspace)
    end
  end)
end

--- Show the plan first.
---@param command string
---@param options table
---@param notice? string Shown above it.
function M.preview(command, options, notice)
  local asked = vim.tbl_extend("force", options, { dryRun = true, diffs = true })
  execute(command, asked, function(result)
    if result.refusal then
      return text.notify(result.refusal, vim.log.levels.ERROR)
    elseif result.outcome == "nothing" and not notice then
      return report(result, options.workspace)
    end
    options.session = asked.session
    Preview.new(Dialog.open(options.workspace), command, M.apply):start(options, result, notice)
  end)
end

local function select_turn(command, workspace, title, turns)
  local labels = {}
  for index, chunks in ipairs(plan.turn_rows(turns, math.min(vim.o.columns - 8, 90))) do
    labels[turns[index].turn] = vim.iter(chunks):fold("", function(line, chunk)
      return line .. chunk[1]
    end)
  end
  local function row(turn)
    return labels[turn.turn]
  end
  vim.ui.select(turns, { prompt = title, kind = "hutch.turn", format_item = row }, function(turn)
    if turn then
      M.preview(command, { workspace = workspace, turn = turn.turn })
    end
  end)
end

local function browse_turns(command, workspace, title, turns)
  local lines = plan.turn_rows(turns, Dialog.width())
  local dialog = Dialog.open(workspace, { title = title, lines = lines })
  local preview = Preview.new(dialog, command, M.apply)
  local function aim()
    preview:aim({ workspace = workspace, turn = turns[vim.api.nvim_win_get_cursor(dialog.list.win)[1]].turn })
  end
  dialog:show("Planning…", {}, { { "q", "cancel" } })
  vim.api.nvim_create_autocmd(
    "CursorMoved",
    { group = dialog.group, buffer = dialog.list.buf, callback = aim }
  )
  aim()
end

--- Pick the turn for `hutch.rewind`, `hutch.revert` or `hutch.reapply`.
---@param command string
---@param title string
function M.pick_turn(command, title)
  local workspace = buffers.workspace()
  local function offer(history)
    if #history.turns == 0 then
      return text.notify("No turns yet. `hutch doctor` shows which agents are connected.")
    end
    local pick = config.options.picker == "select" and select_turn or browse_turns
    local rest = history.earlier > 0 and (" (%d older ones go by number)"):format(history.earlier) or ""
    pick(command, workspace, status.named(title .. rest, workspace), vim.iter(history.turns):rev():totable())
  end
  client.execute(
    "hutch.list",
    { workspace = workspace, limit = LISTED_TURNS, stats = true, all = command == "hutch.reapply" },
    client.or_report(offer)
  )
end

--- Pick a named checkpoint.
---@param prompt string
---@param on_name fun(name: string, workspace: string)
function M.pick_checkpoint(prompt, on_name)
  local workspace = buffers.workspace()
  local function label(checkpoint)
    return ("%s  (%s)"):format(text.fit(checkpoint.name, 60), text.age(checkpoint.createdAt))
  end
  local function offer(history)
    if #history.checkpoints == 0 then
      return text.notify("No named checkpoints. :Hutch save NAME makes one.")
    end
    local question = { prompt = prompt, kind = "hutch.checkpoint", format_item = label }
    vim.ui.select(vim.iter(history.checkpoints):rev():totable(), question, function(checkpoint)
      if checkpoint then
        on_name(checkpoint.name, workspace)
      end
    end)
  end
  client.execute("hutch.list", { workspace = workspace, limit = 1 }, client.or_report(offer))
end

return M
