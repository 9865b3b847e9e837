--- Turns, plans and results, put into words.
local patch = require("hutch.ui.patch")
local text = require("hutch.ui.text")
local M = {}

local MAX_DIFF_LINES, MAX_SIDE_LINES = 2000, 10

M.SCOPES = { both = "files and conversation", code = "files only", conversation = "conversation only" }

--- The choice that holds now: the person's answer, or else the default if there is one.
---@param question hutch.Question
---@return hutch.Choice?
function M.chosen(question)
  return vim.iter(question.choices):find(function(choice)
    return choice.value == question.answer or (question.answer == nil and not question.blocks)
  end)
end

--- The choices of several questions at once, each with those of the questions that offer it.
---@param questions hutch.Question[]
---@return { value: string|boolean, label: string, effect: string, questions: hutch.Question[] }[]
function M.choices(questions)
  local choices, by_value = {}, {}
  for _, question in ipairs(questions) do
    for _, choice in ipairs(question.choices) do
      if not by_value[choice.value] then
        by_value[choice.value] = vim.tbl_extend("force", choice, { questions = {} })
        table.insert(choices, by_value[choice.value])
      end
      local shared = by_value[choice.value]
      table.insert(shared.questions, question)
      shared.effect = shared.effect == choice.effect and shared.effect or "differs from file to file"
    end
  end
  return choices
end

---@param choice hutch.Choice
---@return string
function M.choice(choice)
  return text.printable(choice.label .. ": " .. choice.effect)
end

--- What can be left out of a plan or put back into it, by name. A rename's two names go together.
---@param plan hutch.Restored
---@param excluded string[]
---@return { paths: string[], excluded: boolean? }[]
function M.parts(plan, excluded)
  local parts = {}
  for _, conflict in ipairs(plan.conflicts) do
    parts[conflict.path] = { paths = { conflict.path } }
  end
  for _, file in ipairs(patch.without_old_names(plan.files)) do
    parts[file.path] = { paths = { file.path, file.renamedFrom } }
  end
  for _, path in ipairs(excluded) do
    parts[path] = { paths = { path }, excluded = true }
  end
  return vim.tbl_map(function(path)
    return parts[path]
  end, vim.fn.sort(vim.tbl_keys(parts)))
end

---@param turn hutch.Turn
---@return string?
local function state_of(turn)
  return not turn.active and "undone"
    or turn.failure and "failed"
    or turn.state == "open" and "working"
    or text.taken_back(turn.takenBack, "code taken back")
    or turn.state == "interrupted" and "interrupted"
    or nil
end

--- One row of a list of turns, `width` cells wide.
---@param turn hutch.Turn
---@param width integer
---@param who string
---@return hutch.Line
local function turn_row(turn, width, who)
  local state = state_of(turn) and ("[%s] "):format(state_of(turn)) or ""
  local added, removed = "+" .. (turn.addedLines or 0), "−" .. (turn.removedLines or 0)
  local files = text.count(#turn.files, "file")
  if turn.state == "open" then
    files, added, removed = "", "", "" -- They would be out of date.
  end
  local room = math.max(width - 42 - vim.api.nvim_strwidth(who) - #state, 10)
  -- A long prompt speaks for itself. After a short one, such as "yes", the reply tells turns apart.
  local prompt = text.fit(text.prompt(turn), room)
  room = room - vim.api.nvim_strwidth(prompt)
  return {
    { ("%4d  "):format(turn.turn), "HutchTurn" },
    { state, "HutchWarning" },
    { prompt },
    { text.column(turn.reply and room >= 8 and " ↳ " .. turn.reply or "", room), "HutchDim" },
    { "  " .. who, "HutchDim" },
    { ("%11s %9s"):format(text.age(turn.startedAt), files), "HutchDim" },
    { ("%7s "):format(added), "HutchAdded" },
    { text.column(removed, 5), "HutchRemoved" },
  }
end

--- A row for each turn. Where there are several sessions, each names its own.
---@param turns hutch.Turn[]
---@param width integer
---@return hutch.Line[]
function M.turn_rows(turns, width)
  local has_sessions = vim.iter(turns):any(function(turn)
    return turn.session ~= turns[1].session
  end)
  return vim.tbl_map(function(turn)
    local who = has_sessions and text.column(turn.agent or "", 9) .. " " .. text.column(turn.session, 12)
    return turn_row(turn, width, who or text.column(turn.agent or turn.session, 9))
  end, turns)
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

--- What a restore leaves out or warns of.
---@param lines hutch.Line[]
---@param plan hutch.Restored
local function add_caveats(lines, plan)
  section(lines, "Left out", "HutchWarning", plan.skipped, function(item)
    return { { text.printable(item.path) }, { "  " .. text.printable(item.reason), "HutchDim" } }
  end)
  section(lines, "Note", "HutchWarning", plan.cautions, function(caution)
    return { { text.printable(caution.text) } }
  end)
end

--- Both sides of each conflict, and what merging their words would give.
---@param lines hutch.Line[]
---@param conflict hutch.Conflict
local function add_sides(lines, conflict)
  local rows = {}
  local function add(label, group, side)
    for index, line in ipairs(#side > 0 and side or { "(nothing)" }) do
      local more = index > MAX_SIDE_LINES and ("and %d more"):format(#side - MAX_SIDE_LINES)
      table.insert(rows, {
        { text.column(index == 1 and label or "", 15) .. "│ ", "HutchDim" },
        { more or text.printable((line:gsub("\t", "    "))), (more or #side == 0) and "HutchDim" or group },
      })
      if more then
        break
      end
    end
  end
  for _, sides in ipairs(conflict.sides or {}) do
    add(("now, line %d"):format(sides.line), "HutchRemoved", sides.now)
    add("restored", "HutchAdded", sides.restored)
  end
  if #(conflict.wordMerge or {}) > 0 then
    add("by words", "HutchKey", conflict.wordMerge)
  end
  section(lines, "Both sides of " .. text.printable(conflict.path), "HutchTitle", rows, function(row)
    return row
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
---@return hutch.Line[]
function M.preview(plan)
  local lines, diffs, kept = { outline(plan) }, {}, {}
  for _, file in ipairs(plan.diffs or {}) do
    diffs[file.path] = file
  end
  for _, note in ipairs(plan.keptNotes) do
    kept[note.path] = "  " .. note.text
  end
  local blocked = plan.outcome == "conflict"
  local heading = blocked and "Questions: nothing is written until you choose" or "Questions"
  section(lines, heading, blocked and "HutchConflict" or "HutchWarning", plan.questions, function(question)
    local chosen = M.chosen(question)
    return {
      { question.blocks and "! " or "  ", "HutchConflict" },
      { text.printable(question.text) },
      { chosen and "  → " .. M.choice(chosen) or "", "HutchKey" },
    }
  end)
  for _, conflict in ipairs(plan.conflicts) do
    add_sides(lines, conflict)
  end
  section(lines, "Changes that may be yours", "HutchWarning", plan.uncertain, function(file)
    return patch.name(file)
  end)
  section(lines, "Files that will change", "HutchTitle", patch.without_old_names(plan.files), function(file)
    local line = vim.list_extend(patch.name(file), { { "  " } })
    vim.list_extend(line, diffs[file.path] and patch.summary(diffs[file.path]) or {})
    return vim.list_extend(line, { { kept[file.path] or "", "HutchKept" } })
  end)
  add_caveats(lines, plan)
  return vim.list_extend(lines, patch.lines(plan.diffs or {}, MAX_DIFF_LINES))
end

--- One line on how a restore went.
---@param result hutch.Restored
---@return string
function M.outcome(result)
  if result.outcome ~= "applied" then
    return text.printable(result.summary) .. "."
  end
  local final = result.operation == "redo" or result.operation == "recover"
  local changed = ("%s: %s changed."):format(
    text.printable(result.summary),
    text.count(#result.files, "file")
  )
  return final and changed or changed .. " :Hutch redo reverses it."
end

--- What there is to read after a restore, beyond `outcome`. Mostly nothing.
---@param result hutch.Restored
---@return hutch.Line[]
function M.aftermath(result)
  local lines = {}
  local label = result.resumeLabel or "Resume the agent with"
  section(lines, label, "HutchTitle", { result.resume }, function(command)
    return { { text.printable(command) } }
  end)
  section(
    lines,
    "Conflict markers were written in",
    "HutchConflict",
    result.outcome == "applied" and result.marked or {},
    function(path)
      return { { text.printable(path) } }
    end
  )
  add_caveats(lines, result)
  if result.forkOffer then
    vim.list_extend(lines, { {}, { { text.printable(result.forkOffer.text) } } })
  end
  return lines
end

---@param forked hutch.Forked
---@return hutch.Line[]
function M.forked(forked)
  local lines = { { { forked.resumeLabel, "HutchTitle" } }, { { "  " .. text.printable(forked.resume) } } }
  for _, caution in ipairs(forked.cautions) do
    vim.list_extend(lines, { {}, { { text.printable(caution.text) } } })
  end
  return lines
end

return M
