--- The floating window that shows a plan, under a list to pick from if there is one.
local panel = require("hutch.ui.panel")
local api = vim.api

local MAX_WIDTH, MAX_LIST_HEIGHT = 120, 8

---@class hutch.Pane
---@field buf integer
---@field win integer

---@class hutch.Dialog
---@field body hutch.Pane
---@field list? hutch.Pane
---@field group integer Autocommands that end with the dialog.
---@field closed? boolean
---@field private origin integer
---@field private asking? boolean
local Dialog = {}
Dialog.__index = Dialog

---@type hutch.Dialog?
local showing

---@return integer
function Dialog.width()
  return math.max(math.min(vim.o.columns - 2, MAX_WIDTH), 1)
end

---@return hutch.Pane
local function open_pane(workspace)
  local buf = panel.new()
  vim.b[buf].hutch_workspace = workspace
  local border = vim.o.winborder ~= "" and vim.o.winborder ~= "none" and vim.o.winborder or "rounded"
  local place =
    { relative = "editor", row = 0, col = 0, width = 1, height = 1, style = "minimal", zindex = 45 }
  local win = api.nvim_open_win(
    buf,
    true,
    vim.tbl_extend("force", place, { border = not border:find(",") and border or nil })
  )
  panel.plain(win)
  vim.wo[win][0].winhighlight = "NormalFloat:HutchFloat,FloatBorder:HutchBorder,FloatTitle:HutchTitle"
  vim.wo[win][0].winfixbuf = true
  vim.bo[buf].filetype = "hutch"
  return { buf = buf, win = win }
end

--- Open it, in place of any other.
---@param workspace string
---@param list? { title: string, lines: hutch.Line[] }
---@return hutch.Dialog
function Dialog.open(workspace, list)
  if showing then
    showing:close()
  end
  local self = setmetatable({ origin = api.nvim_get_current_win() }, Dialog)
  showing, self.group, self.body = self, api.nvim_create_augroup("hutch.dialog", {}), open_pane(workspace)
  local body = vim.wo[self.body.win][0]
  body.wrap, body.linebreak, body.breakindent, body.breakindentopt = true, true, true, "shift:2"
  body.statuscolumn = " "
  if list then
    self.list = open_pane(workspace)
    panel.show(self.list.buf, list.lines)
    api.nvim_win_set_config(self.list.win, { title = (" %s "):format(list.title) })
    vim.wo[self.list.win][0].cursorline, vim.wo[self.list.win][0].wrap = true, false
  end
  self:arrange()
  self:listen()
  return self
end

---@private
function Dialog:arrange()
  local width = Dialog.width()
  local room = vim.o.lines - vim.o.cmdheight - 1
  local list = self.list
    and math.min(api.nvim_buf_line_count(self.list.buf), MAX_LIST_HEIGHT, math.floor(room / 3))
  local above = list and math.max(list, 1) + 2 or 0
  local function put(pane, row, height)
    local place =
      { row = row, col = math.floor((vim.o.columns - width - 2) / 2), height = math.max(height, 1) }
    api.nvim_win_set_config(pane.win, vim.tbl_extend("force", place, { relative = "editor", width = width }))
  end
  put(self.body, above, room - above - 2)
  if self.list then
    put(self.list, 0, list)
  else
    local height = math.min(api.nvim_win_text_height(self.body.win, {}).all, room - 2)
    put(self.body, math.floor((room - 2 - height) / 3), height)
  end
end

---@private
function Dialog:listen()
  local function close()
    self:close()
  end
  self:map("q", "Close", close)
  self:map("<Esc>", "Close", close)
  for _, pane in ipairs({ self.body, self.list }) do
    api.nvim_create_autocmd(
      "WinClosed",
      { group = self.group, pattern = tostring(pane.win), callback = close }
    )
  end
  api.nvim_create_autocmd("VimResized", {
    group = self.group,
    callback = function()
      self:arrange()
    end,
  })
  api.nvim_create_autocmd("WinEnter", {
    group = self.group,
    callback = vim.schedule_wrap(function()
      if not self.asking and api.nvim_win_get_config(0).relative == "" then
        self:close()
      end
    end),
  })
  if self.list then
    self:map("<Tab>", "Go to the other pane", function()
      api.nvim_set_current_win(api.nvim_get_current_win() == self.body.win and self.list.win or self.body.win)
    end)
    for _, key in ipairs({ "<C-d>", "<C-u>" }) do
      panel.map(self.list.buf, key, "Scroll the preview", function()
        api.nvim_win_call(self.body.win, function()
          vim.cmd.normal({ vim.keycode(key), bang = true })
        end)
      end)
    end
  end
end

---@param key string
---@param description string
---@param action function
function Dialog:map(key, description, action)
  for _, pane in ipairs({ self.body, self.list }) do
    panel.map(pane.buf, key, description, action)
  end
end

---@param title string
---@param lines hutch.Line[]
---@param keys string[][] The legend.
function Dialog:show(title, lines, keys)
  panel.show(self.body.buf, lines)
  local footer = vim.list_extend({ { " ", "HutchDim" } }, panel.keys(keys))
  table.insert(footer, { " ", "HutchDim" })
  api.nvim_win_set_config(self.body.win, { title = (" %s "):format(title), footer = footer })
  api.nvim_win_set_cursor(self.body.win, { 1, 0 })
  self:arrange()
end

--- `vim.ui.select`, with the dialog kept open under whatever window that uses.
---@generic T
---@param items T[]
---@param options table
---@param on_choice fun(item: T)
function Dialog:select(items, options, on_choice)
  self.asking = true
  vim.ui.select(items, options, function(item)
    self.asking = false
    if not self.closed then
      api.nvim_set_current_win((self.list or self.body).win)
      if item then
        on_choice(item)
      end
    end
  end)
end

function Dialog:close()
  if self.closed then
    return
  end
  self.closed, showing = true, nil
  api.nvim_del_augroup_by_id(self.group)
  for _, pane in ipairs({ self.body, self.list }) do
    if api.nvim_get_current_win() == pane.win and api.nvim_win_is_valid(self.origin) then
      api.nvim_set_current_win(self.origin)
    end
    if api.nvim_win_is_valid(pane.win) then
      api.nvim_win_close(pane.win, true)
    end
  end
end

return Dialog
