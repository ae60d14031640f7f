-- Shows a proposal as a diff, file by file, in a tab page of its own. Its buffers are copies: only a key accepts.
local buffer = require("remora.buffer")
local float = require("remora.editor.float")
local keyboard = require("remora.editor.keyboard")
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local proposals = require("remora.actions.proposal")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

local M = {}

---@class remora.Review
---@field project remora.Project
---@field proposal remora.ProposalDetail
---@field windows integer[] Before, and after
---@field origin integer The window to go back to
---@field index integer

---@type remora.Review?
local open

---@param proposal_id? string Closes the review only if it is of this proposal
function M.close(proposal_id)
  local review = open
  if not review or proposal_id and review.proposal.id ~= proposal_id then
    return
  end
  open = nil
  local was_inside = vim.list_contains(review.windows, vim.api.nvim_get_current_win())
  for _, win in ipairs(review.windows) do
    -- The editor's last window cannot close.
    if not pcall(float.close, win) then
      vim.api.nvim_win_set_buf(win, vim.api.nvim_create_buf(true, false))
    end
  end
  if was_inside and vim.api.nvim_win_is_valid(review.origin) then
    vim.api.nvim_set_current_win(review.origin)
  end
end

---@param win integer
---@param name string
---@param path string
---@param content string
---@param heading string
---@return integer buf
local function fill(win, name, path, content, heading)
  local buf = float.scratch("")
  vim.api.nvim_win_set_buf(win, buf)
  float.name(buf, ("remora://%s/%s"):format(name, path))
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, text.lines((content:gsub("\n$", ""))))
  -- An autosave plugin may write any buffer. Here that does nothing, without an error.
  vim.bo[buf].buftype = "acwrite"
  vim.api.nvim_create_autocmd("BufWriteCmd", { buffer = buf, command = '"' })
  vim.bo[buf].modified, vim.bo[buf].modifiable = false, false
  vim.bo[buf].filetype = vim.filetype.match({ filename = path, buf = buf }) or ""
  vim.wo[win][0].winbar = " " .. text.one_line(heading):gsub("%%", "%%%%") .. "%<"
  vim.api.nvim_win_call(win, vim.cmd.diffthis)
  return buf
end

---@param review remora.Review
---@param index integer
local function show(review, index)
  local changes = review.proposal.changes
  review.index = (index - 1) % #changes + 1
  local change = changes[review.index]
  vim.cmd.diffoff({ bang = true })
  local place = ("%d/%d %s%s"):format(review.index, #changes, change.path, change.conflict and " (conflict)" or "")
  local hint = "a accept · x reject · " .. (#changes > 1 and "<Tab> next · " or "") .. "q close"

  ---@param action fun(project: remora.Project, proposal_id: string, on_settled: fun(proposal_id: string))
  local function decide(action)
    return function()
      action(review.project, review.proposal.id, M.close)
    end
  end
  ---@param by integer
  local function step(by)
    return function()
      show(review, review.index + by)
    end
  end
  for _, buf in ipairs({
    fill(review.windows[1], "now", change.path, change.current, place),
    fill(review.windows[2], "proposed", change.path, change.merged, hint),
  }) do
    float.map(buf, {
      a = { decide(proposals.accept), "Accept the whole proposal" },
      x = { decide(proposals.reject), "Reject the whole proposal" },
      q = { M.close, "Close, and leave it pending" },
      ["<Tab>"] = { step(1), "Next file" },
      ["<S-Tab>"] = { step(-1), "Previous file" },
    })
  end
  vim.api.nvim_set_current_win(review.windows[2])
  if vim.fn.diff_hlID(1, 1) == 0 and vim.fn.diff_filler(1) == 0 then
    vim.cmd("silent! normal! ]c")
  end
end

---@param project remora.Project
---@param proposal remora.ProposalDetail
local function open_tab(project, proposal)
  M.close()
  local origin = vim.api.nvim_get_current_win()
  -- The new windows take their options from this one, which should not be the panel.
  vim.api.nvim_set_current_win(selection.file_window())
  vim.cmd("tab sbuffer " .. float.scratch(""))
  local before = vim.api.nvim_get_current_win()
  local after = vim.api.nvim_open_win(0, true, { split = "right" })
  open = { project = project, proposal = proposal, windows = { before, after }, origin = origin, index = 1 }
  show(open, 1)
  vim.api.nvim_create_autocmd("WinClosed", {
    group = vim.api.nvim_create_augroup("remora.review", {}),
    pattern = { tostring(before), tostring(after) },
    callback = function()
      local closing = open
      vim.schedule(function()
        if open == closing then
          M.close()
        end
      end)
    end,
  })
  notice.info(proposal.needs_review or proposal.summary)
end

---@param proposal remora.Proposal
local function describe(proposal)
  local paths = table.concat(proposal.paths, ", ")
  return ("%s  (%s; %s)"):format(text.shorten(proposal.summary, 60), paths, text.ago(proposal.created_at))
end

function M.open()
  local project = selection.project()
  if not project then
    return
  end

  ---@param proposal remora.Proposal
  local function review(proposal)
    buffer.flush(project)
    project:request("proposal.get", { proposal_id = proposal.id }, function(detail)
      keyboard.at_pause(function()
        open_tab(project, detail)
      end)
    end)
  end

  project:request("proposal.list", {}, function(result)
    if #result.proposals == 0 then
      notice.info("No proposal is pending.")
    elseif #result.proposals == 1 then
      review(result.proposals[1])
    else
      prompt.choose("Proposals", result.proposals, describe, review)
    end
  end)
end

return M
