-- Choices and confirmations that the user is asked for.
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local text = require("remora.editor.text")

local M = {}

---How many items to offer. A picker plugin filters a long list. Neovim's own prints it, so that one gets a screenful.
---@return integer
function M.room()
  return notice.is_builtin(vim.ui.select) and math.max(vim.o.lines - 4, 5) or 5000
end

---`vim.ui.select`, a moment later: Neovim's own waits for the answer, and the host's messages must not wait with it.
---@generic T
---@param question string
---@param items T[]
---@param describe fun(item: T): string
---@param on_choice fun(item: T) Not called if the user backs out
function M.choose(question, items, describe, on_choice)
  local function format_item(item)
    return text.one_line(describe(item))
  end
  local function ask()
    vim.cmd.redraw()
    vim.ui.select(
      items,
      { prompt = text.one_line(question), kind = "remora", format_item = format_item },
      function(item)
        if item then
          keyboard.start_command()
          on_choice(item)
        end
      end
    )
  end
  vim.schedule(function()
    keyboard.at_pause(ask)
  end)
end

---@param question string
---@param yes string
---@param no string
---@param on_yes fun()
function M.confirm(question, yes, no, on_yes)
  M.choose(question, { yes, no }, tostring, function(choice)
    if choice == yes then
      on_yes()
    end
  end)
end

return M
