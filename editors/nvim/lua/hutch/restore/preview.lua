--- A restore under preview: plan it, show the plan, take the person's choices, plan again.
local client = require("hutch.client")
local plan = require("hutch.restore.plan")
local status = require("hutch.status")
local text = require("hutch.ui.text")

local NEXT_SCOPE = { both = "code", code = "conversation", conversation = "both" }
local SCOPED = { "hutch.rewind", "hutch.undo", "hutch.restore" }

---@class hutch.Preview
---@field dialog hutch.Dialog
---@field private command string
---@field private options table What is restored.
---@field private answers table The options that the person has chosen here.
---@field private notice? string
---@field private shown? hutch.Restored The plan on the screen; nil while another is awaited.
---@field private planning? boolean
---@field private outdated? boolean
local Preview = {}
Preview.__index = Preview

--- Call `aim` next. `apply` gets the options of a plan that the person has seen and accepted.
---@param dialog hutch.Dialog
---@param command string
---@param apply fun(command: string, options: table)
---@return hutch.Preview
function Preview.new(dialog, command, apply)
  local self = setmetatable({ dialog = dialog, command = command, answers = {} }, Preview)
  self:listen(apply)
  return self
end

---@package
function Preview:listen(apply)
  local dialog, command = self.dialog, self.command
  dialog:map("<CR>", "Apply the plan", function()
    if self.shown and self.shown.outcome == "planned" then
      dialog:close()
      apply(command, self:request({ expect = self.shown.planId }))
    elseif self.shown and self.shown.outcome == "conflict" then
      self:ask()
    end
  end)
  dialog:map("s", "Change the scope", function()
    if vim.list_contains(SCOPED, command) then
      self.answers.scope = NEXT_SCOPE[self:request({}).scope or "both"]
      self:replan()
    end
  end)
  dialog:map("c", "Answer the plan's questions", function()
    self:ask()
  end)
  dialog:map("u", "Undo or keep the changes that may be yours", function()
    self.answers.uncertain = self:request({}).uncertain == "keep" and "undo" or "keep"
    self:replan()
  end)
  dialog:map("x", "Leave a file out, or put it back", function()
    self:leave_out()
  end)
  vim.api.nvim_create_autocmd("User", {
    group = dialog.group,
    pattern = "HutchHistory",
    callback = function()
      self:refresh()
    end,
  })
end

--- Preview another restore. Answers to one plan's questions do not carry over to the next.
---@param options table
function Preview:aim(options)
  if not vim.deep_equal(options, self.options) then
    self.options, self.answers = options, { scope = self.answers.scope }
    self:replan()
  end
end

---@package
function Preview:request(extra)
  return vim.tbl_extend("force", self.options, self.answers, extra)
end

--- The person asked for something else, so the plan on the screen can no longer be applied.
---@private
function Preview:replan()
  self.shown, self.notice = nil, nil
  self:refresh()
end

--- One plan is asked for at a time, so holding a key down queues no work.
---@private
function Preview:refresh()
  self.outdated = true
  if self.planning then
    return
  end
  self.planning, self.outdated = true, false
  client.execute(self.command, self:request({ dryRun = true, diffs = true }), function(failure, result)
    self.planning = false
    if self.dialog.closed then
      return
    elseif self.outdated then
      self:refresh()
    elseif failure or result.refusal then
      self.shown = nil
      local why = text.printable(failure and text.explain(failure) or result.refusal)
      self.dialog:show("Hutch", { { { why, "HutchConflict" } } }, { { "q", "close" } })
    elseif not vim.deep_equal(result, self.shown) then
      self:show(result)
    end
  end)
end

--- Start from a plan that has been made already.
---@param options table
---@param result hutch.Restored
---@param notice? string
function Preview:start(options, result, notice)
  self.options, self.notice = options, notice
  self:show(result)
end

---@private
---@param result hutch.Restored
function Preview:show(result)
  self.shown = result
  local keys = {}
  local function offer(condition, key, label)
    if condition then
      table.insert(keys, { key, label })
    end
  end
  offer(result.outcome == "planned", "<CR>", result.operation)
  offer(#result.questions > 0, "c", "choose")
  offer(#result.uncertain > 0, "u", self:request({}).uncertain == "keep" and "undo them" or "keep yours")
  offer(vim.list_contains(SCOPED, self.command), "s", "scope")
  offer(#plan.parts(result, {}) > 1 or self:request({}).exclude, "x", "leave out")
  offer(self.dialog.list, "<C-d> <C-u>", "scroll")
  offer(true, "q", "cancel")
  local lines = plan.preview(result)
  if self.notice then
    table.insert(lines, 1, { { self.notice, "HutchConflict" } })
  end
  local title = status.named(result.title, self.options.workspace)
  self.dialog:show(text.fit(title, self.dialog.width() - 2), lines, keys)
end

---@private
function Preview:leave_out()
  local excluded = self:request({}).exclude or {}
  local function label(part)
    return (part.excluded and "Put back " or "Leave out ") .. text.printable(part.paths[1])
  end
  local parts = self.shown and plan.parts(self.shown, excluded) or {}
  if #parts == 0 then
    return
  end
  self.dialog:select(parts, { prompt = "Files", kind = "hutch.exclude", format_item = label }, function(part)
    local others = vim.tbl_filter(function(path)
      return not vim.list_contains(part.paths, path)
    end, excluded)
    self.answers.exclude = vim.list_extend(others, part.excluded and {} or part.paths)
    self:replan()
  end)
end

--- Files are answered by name, so an answer never covers a conflict that turns up later.
---@private
---@param questions hutch.Question[]
function Preview:answer(questions, value)
  local by_path = {}
  for _, given in ipairs(self:request({}).resolutions or {}) do
    by_path[given.path] = given
  end
  for _, question in ipairs(questions) do
    if question.path then
      by_path[question.path] = { path = question.path, choice = value }
    else
      self.answers[question.option] = value
    end
  end
  self.answers.resolutions = next(by_path) and vim.tbl_values(by_path)
  self:replan()
end

--- Let the person pick a question, or all those about files, and then a choice.
---@private
function Preview:ask()
  local groups, files = {}, {}
  for _, question in ipairs(self.shown and self.shown.questions or {}) do
    table.insert(groups, { question })
    files[#files + 1] = question.path and question
  end
  if #files > 1 then
    table.insert(groups, 1, files)
  end
  local function name(group)
    return #group == 1 and text.fit(group[1].text, 200) or ("all %d files"):format(#group)
  end
  local function choose(group)
    local options = { prompt = name(group), kind = "hutch.conflict", format_item = plan.choice }
    self.dialog:select(plan.choices(group), options, function(choice)
      self:answer(choice.questions, choice.value)
    end)
  end
  if #groups == 1 then
    choose(groups[1])
  elseif #groups > 1 then
    self.dialog:select(groups, { prompt = "Answer for", kind = "hutch.file", format_item = name }, choose)
  end
end

return Preview
