--- Turns, plans and results, put into words.
local patch = require("hutch.ui.patch")
local text = require("hutch.ui.text")
local M = {}

local MAX_DIFF_LINES = 2000

M.SCOPES = { both = "files and conversation", code = "files only", conversation = "conversation only" }
M.CHOICES = {
  abort = "stop, and write nothing",
  skip = "leave the file as it is",
  markers = "write conflict markers",
  overwrite = "overwrite the conflicting lines",
}

local TITLES = {
  rewind = "Rewind to before turn %s",
  undo = "Undo turn %s",
  revert = "Revert %s",
  restore = "Restore %s",
  redo = "Redo",
  recover = "Recover",
}

---@param plan hutch.Restored
---@return string
function M.title(plan)
  local target = text.fit(plan.target, 40)
  if plan.operation == "revert" and target:match("^%d") then
    target = "turn " .. target
  end
  return vim.trim((TITLES[plan.operation] or "%s"):format(target))
end

--- One row of a list of turns, `width` cells wide.
---@param turn hutch.Turn
---@param width integer
---@return hutch.Line
function M.turn_row(turn, width)
  local state = turn.failure and "[failed] "
    or ({ open = "[working] ", interrupted = "[interrupted] " })[turn.state]
  local added, removed = "+" .. (turn.addedLines or 0), "−" .. (turn.removedLines or 0)
  return {
    { ("%4d  "):format(turn.turn), "HutchTurn" },
    { state or "", "HutchWarning" },
    { text.column(text.prompt(turn), math.max(width - 51 - #(state or ""), 10)) },
    { "  " .. text.column(turn.agent or turn.session, 9), "HutchDim" },
    { ("%11s %9s"):format(text.age(turn.startedAt), text.count(#turn.files, "file")), "HutchDim" },
    { ("%7s "):format(added), "HutchAdded" },
    { text.column(removed, 5), "HutchRemoved" },
  }
end

local function section(lines, heading, group, items, describe)
  if #items > 0 then
    table.insert(lines, {})
    table.insert(lines, { { heading, group } })
    for _, item in ipairs(items) do
      table.insert(lines, vim.list_extend({ { "  " } }, describe(item)))
    end
  end
end

local function changed_file(file)
  return { patch.letter(file.change), { " " .. text.printable(file.path) } }
end

---@param conflict hutch.Conflict
local function place(conflict)
  local ranges = vim.tbl_map(function(range)
    return range[1] >= range[2] and tostring(range[1]) or ("%d-%d"):format(range[1], range[2])
  end, conflict.lines)
  return text.printable(conflict.path) .. (#ranges > 0 and ":" .. table.concat(ranges, ",") or "")
end

--- What a restore leaves out or warns of.
---@param lines hutch.Line[]
---@param plan hutch.Restored
local function add_caveats(lines, plan)
  section(lines, "Left out", "HutchWarning", plan.skipped, function(item)
    return { { text.printable(item.path) }, { "  " .. text.printable(item.reason), "HutchDim" } }
  end)
  section(lines, "Note", "HutchWarning", plan.warnings, function(warning)
    return { { text.printable(warning) } }
  end)
end

local function outline(plan)
  local line = { { "Scope: ", "HutchDim" }, { M.SCOPES[plan.scope] } }
  if plan.outcome == "nothing" then
    table.insert(line, { "   Nothing to do.", "HutchWarning" })
  elseif #plan.turns > 0 then
    local label = #plan.turns == 1 and "   Turn: " or "   Turns: "
    vim.list_extend(line, { { label, "HutchDim" }, { text.fit(table.concat(plan.turns, ", "), 50) } })
  end
  return line
end

--- All that the person should know before saying yes.
---@param plan hutch.Restored
---@param choices { resolutions: table<string, string>, uncertain: string? }
---@return hutch.Line[]
function M.preview(plan, choices)
  local lines, diffs, kept = { outline(plan) }, {}, {}
  for _, file in ipairs(plan.diffs or {}) do
    diffs[file.path] = file
  end
  for _, path in ipairs(plan.kept) do
    kept[path] = true
  end
  local blocked = plan.outcome == "conflict"
  local heading = blocked and "Conflicts: nothing is written until you choose" or "Conflicts"
  section(lines, heading, blocked and "HutchConflict" or "HutchWarning", plan.conflicts, function(conflict)
    local choice = choices.resolutions[conflict.path]
    return {
      { "! ", "HutchConflict" },
      { place(conflict) },
      { "  " .. text.printable(conflict.reason), "HutchDim" },
      { choice and "  → " .. M.CHOICES[choice] or "", "HutchKey" },
    }
  end)
  local fate = ({ undo = ": undone too", keep = ": kept" })[choices.uncertain] or ""
  section(lines, "Changes that may be yours" .. fate, "HutchWarning", plan.uncertain, changed_file)
  section(lines, "Files that will change", "HutchTitle", plan.files, function(file)
    local line = vim.list_extend(changed_file(file), { { "  " } })
    vim.list_extend(line, diffs[file.path] and patch.summary(diffs[file.path]) or {})
    return vim.list_extend(line, { { kept[file.path] and "  your edits stay" or "", "HutchKept" } })
  end)
  add_caveats(lines, plan)
  return vim.list_extend(lines, patch.lines(plan.diffs or {}, MAX_DIFF_LINES))
end

--- One short line on an applied restore.
---@param result hutch.Restored
---@return string
function M.outcome(result)
  local changed = text.count(#result.files, "file") .. " changed."
  if result.operation == "redo" or result.operation == "recover" then
    return "Done: " .. changed
  end
  return ("%s :Hutch redo reverses the %s."):format(changed, result.operation)
end

--- What there is to read after a restore, beyond `outcome`. Mostly nothing.
---@param result hutch.Restored
---@return hutch.Line[]
function M.aftermath(result)
  local lines = {}
  section(lines, "Resume the agent with", "HutchTitle", { result.resume }, function(command)
    return { { text.printable(command) } }
  end)
  add_caveats(lines, result)
  return lines
end

return M
