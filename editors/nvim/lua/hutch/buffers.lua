--- File buffers: reporting the unsaved ones, and bringing them in line with the disk.
local api = vim.api
local M = {}

local ENDINGS = { unix = "\n", dos = "\r\n", mac = "\r" }
---@diagnostic disable-next-line: deprecated
local diff = vim.text.diff or vim.diff

---@param buf integer
---@return boolean
function M.is_file(buf)
  local name = api.nvim_buf_get_name(buf)
  return api.nvim_buf_is_loaded(buf)
    and vim.bo[buf].buftype == ""
    and name ~= ""
    and not name:match("^%a[%w+.-]+://")
end

---@return integer[]
function M.files()
  return vim.tbl_filter(M.is_file, api.nvim_list_bufs())
end

--- A URI in the workspace that the person is looking at.
---@return string
function M.workspace()
  return vim.b.hutch_workspace
    or M.is_file(0) and vim.uri_from_bufnr(0)
    or vim.uri_from_fname(vim.fn.getcwd())
end

--- The file that the server calls `path`. A byte of a name that is not UTF-8 travels as U+EF80 to U+EFFF.
---@param root string A URI.
---@param path string
---@return string
function M.file_in(root, path)
  local name = path:gsub("\238([\190\191])([\128-\191])", function(high, low)
    return string.char((high:byte() - 188) * 64 + low:byte() - 128)
  end)
  return vim.fs.joinpath(vim.uri_to_fname(root), name)
end

local function lines_of(buf)
  return api.nvim_buf_get_lines(buf, 0, -1, true)
end

--- The same string that Neovim syncs to a language server.
local function text_of(buf)
  local ending = ENDINGS[vim.bo[buf].fileformat]
  return table.concat(lines_of(buf), ending) .. (vim.bo[buf].endofline and ending or "")
end

---@return { uri: string, text: string }[]
function M.unsaved()
  local found = {}
  for _, buf in ipairs(M.files()) do
    if vim.bo[buf].modified then
      table.insert(found, { uri = vim.uri_from_bufnr(buf), text = text_of(buf) })
    end
  end
  return found
end

--- The runs that differ, as `{ old start, old count, new start, new count }`. Starts count from 0.
---@return integer[][]
local function changes(old, new)
  local runs =
    diff(table.concat(old, "\n") .. "\n", table.concat(new, "\n") .. "\n", { result_type = "indices" })
  return vim.tbl_map(function(run)
    return { run[1] - math.min(run[2], 1), run[2], run[3] - math.min(run[4], 1), run[4] }
  end, runs --[[@as integer[][] ]])
end

--- Where line `row` has got to.
local function follow(row, runs)
  local shift = 0
  for _, run in ipairs(runs) do
    if row <= run[1] then
      break
    elseif row <= run[1] + run[2] then
      return run[3] + math.max(1, math.min(row - run[1], run[4]))
    end
    shift = shift + run[4] - run[2]
  end
  return row + shift
end

--- Run `change`; in every window the cursor stays on its text.
local function keeping_views(buf, change)
  local before, views = lines_of(buf), {}
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    views[win] = api.nvim_win_call(win, vim.fn.winsaveview)
  end
  change()
  local runs = next(views) and changes(before, lines_of(buf))
  for win, view in pairs(views) do
    view.lnum, view.topline = follow(view.lnum, runs), follow(view.topline, runs)
    api.nvim_win_call(win, function()
      vim.fn.winrestview(view)
    end)
  end
end

--- Run `action` with no question about swap files, and with reloads undoable at any size.
local function quietly(action)
  local messages, undoreload = vim.o.shortmess, vim.o.undoreload
  vim.o.shortmess, vim.o.undoreload = messages .. "A", -1
  local ok, problem = pcall(action)
  vim.o.shortmess, vim.o.undoreload = messages, undoreload
  if not ok then
    error(problem, 0)
  end
end

local function reload(buf)
  local encoding = vim.bo[buf].fileencoding
  local detected = encoding == ""
    or vim.bo[buf].bomb
    or vim.list_contains(vim.opt.fileencodings:get(), encoding)
  api.nvim_buf_call(buf, function()
    vim.cmd("silent keepalt keepjumps edit!" .. (detected and "" or " ++enc=" .. encoding))
  end)
end

local function file_format(buf, text)
  if not text:find("\n", 1, true) then
    return vim.bo[buf].fileformat
  end
  return (text:find("^\n") or text:find("[^\r]\n")) and "unix" or "dos"
end

--- Only the lines that differ are touched, so marks and folds stay.
local function set_text(buf, text)
  local options = vim.bo[buf]
  local format = file_format(buf, text)
  local lines = vim.split(text, ENDINGS[format], { plain = true })
  local ended = #lines > 1 and lines[#lines] == ""
  if ended then
    table.remove(lines)
  end
  local modifiable = options.modifiable
  options.modifiable = true
  for run in vim.iter(changes(lines_of(buf), lines)):rev() do
    api.nvim_buf_set_lines(
      buf,
      run[1],
      run[1] + run[2],
      true,
      vim.list_slice(lines, run[3] + 1, run[3] + run[4])
    )
  end
  options.fileformat, options.endofline, options.modified = format, ended, true
  options.modifiable = modifiable
end

--- The buffer of a file, under whichever name it was opened.
local function find(path)
  local real = vim.uv.fs_realpath(path)
  return vim.iter(M.files()):find(function(buf)
    local name = api.nvim_buf_get_name(buf)
    return vim.fs.normalize(name, { expand_env = false }) == vim.fs.normalize(path, { expand_env = false })
      or (real ~= nil and vim.uv.fs_realpath(name) == real)
  end)
end

--- A buffer that stays `behind` the disk is not reloaded, so that Neovim still warns before a write.
local function apply(buf, path, text, behind)
  if not buf and text then
    buf = vim.fn.bufadd(path)
    vim.bo[buf].buflisted = true
    vim.fn.bufload(buf)
  end
  if buf then
    keeping_views(buf, function()
      if behind then
        return set_text(buf, text)
      end
      reload(buf)
      if text and text ~= text_of(buf) then
        -- One `u` takes back both steps.
        api.nvim_buf_call(buf, function()
          vim.cmd("silent! undojoin")
          set_text(buf, text)
        end)
      end
    end)
    -- The next keystroke starts an undo step of its own.
    api.nvim_buf_call(buf, function()
      vim.cmd("let &l:undolevels = &l:undolevels")
    end)
  end
end

--- One update of `hutch/updateBuffers`. Nothing yields in here, so no keystroke can come between.
---@param update { uri: string, expected: string?, text: string?, behind: boolean? }
function M.update(update)
  local path = vim.uri_to_fname(update.uri)
  local buf = find(path)
  local unsaved = buf and vim.bo[buf].modified and text_of(buf) or nil
  if unsaved ~= update.expected then
    return { uri = update.uri, status = "changed", text = unsaved or vim.NIL }
  end
  local ok, problem = pcall(quietly, function()
    apply(buf, path, update.text, update.behind)
  end)
  local reason = not ok and (tostring(problem):match("E%d+:[^\n]*") or tostring(problem)) or nil
  return { uri = update.uri, status = ok and "updated" or "failed", reason = reason }
end

local function stamp(buf)
  local stat = vim.uv.fs_stat(api.nvim_buf_get_name(buf))
  return stat and table.concat({ stat.ctime.sec, stat.ctime.nsec, stat.mtime.sec, stat.size }, " ")
end

--- Note that the buffer has just been read or written.
---@param buf integer
function M.matches_disk(buf)
  vim.b[buf].hutch_stamp = stamp(buf)
end

--- Show an agent's writes in the clean buffers, where 'autoread' allows it. `:checktime` could prompt.
function M.follow_disk()
  for _, buf in ipairs(M.files()) do
    local own = vim.bo[buf].autoread
    local autoread = own or (own == nil and vim.go.autoread)
    local now = autoread and not vim.bo[buf].modified and stamp(buf)
    if now and now ~= vim.b[buf].hutch_stamp then
      -- Where Neovim allows no reload just now, the next change of history tries again.
      pcall(quietly, function()
        apply(buf)
      end)
    end
  end
end

return M
