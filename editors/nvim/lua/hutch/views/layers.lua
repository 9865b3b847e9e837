--- What is drawn over files: each layer asks the server about a visible buffer, and draws the answer.
local client = require("hutch.client")
local api = vim.api
local M = {}

local DELAY_MS = 100

---@class hutch.Layer
---@field namespace integer
---@field method string
---@field params fun(buf: integer): table? Nil where the layer is off.
---@field draw fun(buf: integer, result: any)

---@type hutch.Layer[]
local layers = {}
local timer = assert(vim.uv.new_timer())

---@param ... hutch.Layer
function M.add(...)
  vim.list_extend(layers, { ... })
end

--- An answer about an older text, or to a question that no longer stands, is dropped.
---@param layer hutch.Layer
---@param buf integer
local function update(layer, buf)
  local lsp = client.running()
  local params = lsp and vim.lsp.buf_is_attached(buf, lsp.id) and layer.params(buf)
  if not params then
    api.nvim_buf_clear_namespace(buf, layer.namespace, 0, -1)
    return
  end
  local tick = api.nvim_buf_get_changedtick(buf)
  client.request(layer.method, params, function(failure, result)
    if not api.nvim_buf_is_loaded(buf) or not vim.deep_equal(params, layer.params(buf)) then
      return
    elseif tick ~= api.nvim_buf_get_changedtick(buf) then
      M.refresh()
      return
    end
    api.nvim_buf_clear_namespace(buf, layer.namespace, 0, -1)
    if result and not failure then
      layer.draw(buf, result)
    end
  end)
end

function M.redraw()
  local seen = {}
  for _, win in ipairs(api.nvim_tabpage_list_wins(0)) do
    seen[api.nvim_win_get_buf(win)] = true
  end
  for buf in pairs(seen) do
    for _, layer in ipairs(layers) do
      update(layer, buf)
    end
  end
end

--- Redraw soon. A burst of calls costs one round of requests.
function M.refresh()
  timer:start(DELAY_MS, 0, vim.schedule_wrap(M.redraw))
end

return M
