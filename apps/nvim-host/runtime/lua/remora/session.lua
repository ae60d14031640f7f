-- `:mksession` keeps only the names of Remora's buffers, so a restored session has empty windows in their place.
require("remora.wiring")

local float = require("remora.editor.float")

local M = {}

---Opens the panel again where the session had it, and closes the other windows: what they showed may be long gone.
function M.mend()
  local panel_tabs = {}
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    local name = vim.api.nvim_buf_is_valid(buf) and vim.api.nvim_buf_get_name(buf) or ""
    if vim.startswith(name, "remora://") and not vim.b[buf].remora_window and not vim.bo[buf].modified then
      for _, win in ipairs(vim.fn.win_findbuf(buf)) do
        table.insert(panel_tabs, name == "remora://panel" and vim.api.nvim_win_get_tabpage(win) or nil)
        float.dismiss(win)
      end
      if vim.api.nvim_buf_is_valid(buf) then
        vim.api.nvim_buf_delete(buf, { force = true })
      end
    end
  end
  for _, tab in ipairs(vim.tbl_filter(vim.api.nvim_tabpage_is_valid, panel_tabs)) do
    vim.api.nvim_win_call(vim.api.nvim_tabpage_get_win(tab), require("remora.view.panel").open)
  end
end

return M
