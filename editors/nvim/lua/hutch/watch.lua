--- Keeps the server told of buffers, and the screen in step with the server.
local buffers = require("hutch.buffers")
local client = require("hutch.client")
local layers = require("hutch.views.layers")
local review = require("hutch.review.list")
local status = require("hutch.status")
local M = {}

-- A synced buffer is sent whole after each change, which would slow the typing in a larger one.
local MAX_SYNCED_BYTES = 4 * 2 ^ 20

local group = vim.api.nvim_create_augroup("hutch.watch", {})

local function on(events, pattern, callback)
  vim.api.nvim_create_autocmd(events, {
    group = group,
    pattern = pattern,
    -- A reload must run the user's own autocommands.
    nested = true,
    callback = function(event)
      callback(event.buf)
    end,
  })
end

local function is_small(buf)
  return vim.api.nvim_buf_get_offset(buf, vim.api.nvim_buf_line_count(buf)) <= MAX_SYNCED_BYTES
end

local function attach(buf)
  if not vim.api.nvim_buf_is_valid(buf) or not buffers.is_file(buf) then
    return
  end
  -- Writing a commit message is no reason to start a server.
  local lsp = not vim.uri_from_bufnr(buf):find("/.git/", 1, true) and client.ensure()
  if lsp then
    if is_small(buf) then
      vim.lsp.buf_attach_client(buf, lsp.id)
    end
    status.add(vim.uri_from_bufnr(buf))
    layers.refresh()
  end
end

--- Called for each file that is read or named.
---@param buf integer
function M.opened(buf)
  buffers.matches_disk(buf)
  if client.wanted() then
    attach(buf)
  else
    -- The first start waits until Neovim has drawn, and a plugin manager has called `setup`.
    vim.schedule_wrap(attach)(buf)
  end
end

--- Called for each write. A save during a turn would otherwise count as the agent's.
---@param buf integer
---@param path string
function M.written(buf, path)
  local lsp, uri = client.running(), vim.uri_from_fname(path)
  local own_file = uri == vim.uri_from_bufnr(buf)
  -- Neovim reports the save of an attached buffer itself.
  if lsp and not (own_file and vim.lsp.buf_is_attached(buf, lsp.id)) then
    lsp:notify("textDocument/didSave", { textDocument = { uri = uri } })
  end
  if own_file then
    M.opened(buf)
  end
end

function M.restart()
  client.restart()
  vim.tbl_map(attach, buffers.files())
end

on("BufFilePre", "*", function(buf)
  local lsp = client.running()
  if lsp and vim.lsp.buf_is_attached(buf, lsp.id) then
    vim.lsp.buf_detach_client(buf, lsp.id)
  end
end)

on({ "TextChanged", "TextChangedI", "BufWinEnter", "TabEnter" }, "*", layers.refresh)

-- Earlier folders stay, as their files may still be open.
on("DirChanged", { "global", "tabpage" }, function()
  local lsp = client.running()
  if lsp then
    local added = { { uri = vim.uri_from_fname(vim.fn.getcwd()), name = vim.fn.getcwd() } }
    lsp:notify("workspace/didChangeWorkspaceFolders", { event = { added = added, removed = {} } })
    status.refresh()
  end
end)

on("User", "HutchServer", function()
  review.reload()
  status.refresh()
  layers.refresh()
end)

on("User", "HutchHistory", function()
  buffers.follow_disk()
  review.reload()
  status.refresh()
  layers.refresh()
end)

require("hutch.ui.highlights").define()
on("ColorScheme", "*", require("hutch.ui.highlights").define)
on("OptionSet", "background", require("hutch.ui.highlights").define)
layers.add(
  require("hutch.views.lens").layer,
  require("hutch.views.blame").layer,
  require("hutch.views.inline").layer,
  require("hutch.review.marks").layer
)

return M
