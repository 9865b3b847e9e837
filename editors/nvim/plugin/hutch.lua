if vim.g.loaded_hutch then
  return
end
vim.g.loaded_hutch = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Hutch needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command("Hutch", function(given)
  require("hutch.commands").run(given)
end, {
  desc = "Rewind, review and redo the work of coding agents",
  nargs = "*",
  bang = true,
  range = true,
  complete = function(word, line, cursor)
    return require("hutch.commands").complete(word, line:sub(1, cursor))
  end,
})

local MAPPINGS = {
  review = "Review what the agents changed",
  keep = "Keep the hunk",
  ["keep-file"] = "Keep this file's hunks",
  unkeep = "Take back the last keep",
  reject = "Reject the hunk",
  ["reject-file"] = "Reject this file's hunks",
  comment = "Comment for the agent",
  rewind = "Rewind to a turn",
  undo = "Undo the last turn",
  redo = "Redo",
  revert = "Revert one turn",
  ["revert-file"] = "Revert a turn in this file",
  ["revert-hunk"] = "Revert the hunk under the cursor",
  reapply = "Reapply a turn",
  merge = "Merge a turn into the unsaved text",
  save = "Save a checkpoint",
  restore = "Restore a checkpoint",
  ["restore-file"] = "Restore this file from a checkpoint",
  inline = "Show or hide the inline diff",
  next = "Go to the next hunk",
  prev = "Go to the previous hunk",
  split = "Show this file side by side",
  diff = "Show all files of the newest turn",
  log = "Show the versions of this file",
  grep = "Search history for the word under the cursor",
  actions = "Choose an action at the cursor",
  lens = "Show or hide code lenses",
  blame = "Show or hide turn blame",
}

for name, description in pairs(MAPPINGS) do
  vim.keymap.set("n", ("<Plug>(hutch-%s)"):format(name), function()
    require("hutch.commands").run({ args = name, bang = false, count = vim.v.count1 })
  end, { desc = "Hutch: " .. description })
end

for _, name in ipairs({ "keep", "reject", "comment" }) do
  local options = { desc = "Hutch: " .. MAPPINGS[name], silent = true }
  vim.keymap.set("x", ("<Plug>(hutch-%s)"):format(name), (":Hutch %s<CR>"):format(name), options)
end

local function opened(buf)
  if vim.api.nvim_buf_is_loaded(buf) and vim.api.nvim_buf_get_name(buf) ~= "" then
    require("hutch.watch").opened(buf)
  end
end

local group = vim.api.nvim_create_augroup("hutch", {})

-- Not FileType, which never comes for a file of no known type.
vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
  group = group,
  callback = function(event)
    opened(event.buf)
  end,
})

vim.api.nvim_create_autocmd("BufFilePost", {
  group = group,
  callback = function(event)
    -- After the write of `:saveas`, or the server would take the text for one that was loaded.
    vim.schedule_wrap(opened)(event.buf)
  end,
})

vim.api.nvim_create_autocmd("BufWritePost", {
  group = group,
  callback = function(event)
    require("hutch.watch").written(event.buf, event.match)
  end,
})

-- A plugin manager may load this after the first files.
vim.tbl_map(opened, vim.api.nvim_list_bufs())
