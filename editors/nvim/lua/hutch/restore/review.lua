--- A restore under review: plan it, show the plan, take the person's choices, plan again.
local client = require("hutch.client")
local plan = require("hutch.restore.plan")
local text = require("hutch.ui.text")

local NEXT_SCOPE = { both = "code", code = "conversation", conversation = "both" }
local SCOPED = { "hutch.rewind", "hutch.undo", "hutch.restore" }

---@class hutch.Review
---@field dialog hutch.Dialog
---@field private command string
---@field private options table What is restored.
---@field private choices { scope: string?, uncertain: string?, resolutions: table<string, string> }
---@field private shown? hutch.Restored The plan on the screen; nil while another is awaited.
---@field private planning? boolean
---@field private outdated? boolean
local Review = {}
Review.__index = Review

--- Call `aim` next. `apply` gets the options of a plan that the person has seen and accepted.
---@param dialog hutch.Dialog
---@param command string
---@param apply fun(options: table)
---@return hutch.Review
function Review.new(dialog, command, apply)
  local self = setmetatable({ dialog = dialog, command = command, choices = { resolutions = {} } }, Review)
  self:listen(apply)
  return self
end

---@package
function Review:listen(apply)
  local dialog, command = self.dialog, self.command
  dialog:map("<CR>", "Apply the plan", function()
    if self.shown and self.shown.outcome == "planned" then
      dialog:close()
      apply(self:request())
    elseif self.shown and self.shown.outcome == "conflict" then
      self:settle()
    end
  end)
  dialog:map("s", "Change the scope", function()
    if vim.list_contains(SCOPED, command) then
      self.choices.scope = NEXT_SCOPE[self.choices.scope or "both"]
      self:replan()
    end
  end)
  dialog:map("c", "Choose what to do about conflicts", function()
    self:settle()
  end)
  dialog:map("u", "Undo or keep the changes that may be yours", function()
    self.choices.uncertain = self.choices.uncertain == "keep" and "undo" or "keep"
    self:replan()
  end)
  vim.api.nvim_create_autocmd("User", {
    group = dialog.group,
    pattern = "HutchHistory",
    callback = function()
      self:refresh()
    end,
  })
end

--- Preview another restore. Choices about one plan's conflicts do not carry over to the next.
---@param options table
function Review:aim(options)
  if not vim.deep_equal(options, self.options) then
    self.options, self.choices = options, { scope = self.choices.scope, resolutions = {} }
    self:replan()
  end
end

---@private
function Review:request()
  local resolutions = {}
  for path, choice in vim.spairs(self.choices.resolutions) do
    table.insert(resolutions, { path = path, choice = choice })
  end
  local chosen = { scope = self.choices.scope, uncertain = self.choices.uncertain }
  return vim.tbl_extend("force", self.options, chosen, { resolutions = resolutions[1] and resolutions })
end

--- The person asked for something else, so the plan on the screen can no longer be applied.
---@private
function Review:replan()
  self.shown = nil
  self:refresh()
end

--- One plan is asked for at a time, so holding a key down queues no work.
---@private
function Review:refresh()
  self.outdated = true
  if self.planning then
    return
  end
  self.planning, self.outdated = true, false
  local options = vim.tbl_extend("force", self:request(), { dryRun = true, diffs = true })
  client.execute(self.command, options, function(failure, result)
    self.planning = false
    if self.dialog.closed then
      return
    elseif self.outdated then
      self:refresh()
    elseif failure then
      self.shown = nil
      self.dialog:show(
        "Hutch",
        { { { text.printable(text.explain(failure)), "HutchConflict" } } },
        { { "q", "close" } }
      )
    elseif not vim.deep_equal(result, self.shown) then
      self:show(result)
    end
  end)
end

--- Start from a plan that has been made already.
---@param options table
---@param result hutch.Restored
function Review:start(options, result)
  self.options, self.choices.scope = options, options.scope
  self:show(result)
end

---@private
---@param result hutch.Restored
function Review:show(result)
  self.shown = result
  local keys = {}
  local function offer(condition, key, label)
    if condition then
      table.insert(keys, { key, label })
    end
  end
  offer(result.outcome == "planned", "<CR>", result.operation)
  offer(#result.conflicts > 0, "c", "conflicts")
  offer(#result.uncertain > 0, "u", self.choices.uncertain == "keep" and "undo them" or "keep yours")
  offer(vim.list_contains(SCOPED, self.command), "s", "scope")
  offer(self.dialog.list, "<C-d> <C-u>", "scroll")
  offer(true, "q", "cancel")
  self.dialog:show(plan.title(result), plan.preview(result, self.choices), keys)
end

--- A choice names the files on the screen, so it never covers a conflict that turns up later.
---@private
function Review:settle()
  local paths = {}
  for _, conflict in ipairs(self.shown and self.shown.conflicts or {}) do
    if not vim.list_contains(paths, conflict.path) then
      table.insert(paths, conflict.path)
    end
  end
  local function name(chosen)
    return #chosen == 1 and text.fit(chosen[1], 60) or ("all %d files"):format(#chosen)
  end
  local function choose(chosen)
    local function label(choice)
      return plan.CHOICES[choice]
    end
    local question =
      { prompt = "Conflicts in " .. name(chosen), kind = "hutch.conflict", format_item = label }
    self.dialog:select({ "skip", "markers", "overwrite", "abort" }, question, function(choice)
      for _, path in ipairs(chosen) do
        self.choices.resolutions[path] = choice
      end
      self:replan()
    end)
  end
  if #paths == 1 then
    choose(paths)
  elseif #paths > 1 then
    local groups = { paths }
    for _, path in ipairs(paths) do
      table.insert(groups, { path })
    end
    self.dialog:select(groups, { prompt = "Settle", kind = "hutch.file", format_item = name }, choose)
  end
end

return Review
