-- :RemoraReview. A proposal in the review's view, where parts can be dropped or edited. Only a key accepts.
local Review = require("remora.actions.reviewer")
local Tab = require("remora.view.review_tab")
local float = require("remora.editor.float")
local notice = require("remora.editor.notice")
local prompt = require("remora.editor.prompt")
local proposals = require("remora.actions.proposal")
local selection = require("remora.buffer.selection")
local text = require("remora.editor.text")

local M = {}

M.close = Review.close

---@param action fun(project: remora.Project, proposal_id: string, on_settled: fun(proposal_id: string))
local function decide(action)
  ---@param review remora.Review
  return function(review)
    action(review.subject.project, review.subject.source.proposal_id, Review.close)
  end
end

---Changes the proposal, and remembers how to change it back.
---@param review remora.Review
---@param method "proposal.drop"|"proposal.revise"
---@param params table
---@param said string
---@param on_failure? fun()
local function revise(review, method, params, said, on_failure)
  local proposal_id = review.subject.source.proposal_id
  review:request(method, vim.tbl_extend("error", params, { proposal_id = proposal_id }), function(result)
    table.insert(review.undos, function()
      review:request("proposal.revise", { proposal_id = proposal_id, files = result.replaced }, function()
        review:reload()
      end)
    end)
    notice.info(said)
    review:reload()
  end, on_failure)
end

---@param whole_file boolean
local function drop(whole_file)
  ---@param review remora.Review
  return function(review)
    local change = review:row().change
    if change then
      local said = ("Dropped %s. u puts it back."):format(whole_file and change.path or change.name)
      revise(review, "proposal.drop", { ids = review:ids(whole_file) }, said)
    end
  end
end

---Opens the proposed text in a tab page of its own, where the review's keys are the editor's again.
---@param review remora.Review
---@param file {path: string, text: string, base?: string}
---@param line integer
---@return integer buf
local function open_editor(review, file, line)
  local buf = float.scratch("")
  vim.api.nvim_buf_set_name(buf, ("remora://edit/%d/%s"):format(buf, file.path))
  vim.bo[buf].undolevels = -1
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, Tab.lines_of(file.text))
  vim.bo[buf].buftype, vim.bo[buf].undolevels, vim.bo[buf].modified = "acwrite", vim.go.undolevels, false
  local back = vim.api.nvim_get_current_win()
  vim.cmd("tab sbuffer " .. buf)
  vim.cmd.diffoff()
  vim.bo[buf].filetype = vim.filetype.match({ filename = file.path, buf = buf }) or ""
  vim.fn.cursor(line, 1)
  float.set_heading(0, "Proposed " .. file.path, ":wq keeps your edit in the proposal · :q! drops it")

  vim.api.nvim_create_autocmd("BufWriteCmd", {
    buffer = buf,
    callback = function()
      local written = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n") .. "\n"
      local at = vim.fn.line(".")
      vim.bo[buf].modified = false
      local files = { { path = file.path, base = file.base, content = written } }
      revise(review, "proposal.revise", { files = files }, "The proposal has your edit.", function()
        -- After :wq, the text is nowhere else.
        local holder = vim.api.nvim_buf_is_loaded(buf) and buf
          or open_editor(review, vim.tbl_extend("force", file, { text = written }), at)
        vim.bo[holder].modified = true
      end)
    end,
  })
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buf,
    callback = vim.schedule_wrap(function()
      if vim.api.nvim_win_is_valid(back) then
        vim.api.nvim_set_current_win(back)
      end
    end),
  })
  return buf
end

---@param review remora.Review
local function edit(review)
  if review.change then
    open_editor(review, review:file(review.change.path), vim.api.nvim_win_get_cursor(review.tab.new)[1])
  end
end

---@type remora.ReviewKey[]
local KEYS = {
  { "a", "Accept the proposal, as it now is", decide(proposals.accept) },
  { "x", "Reject the whole proposal", decide(proposals.reject) },
  { "r", "Drop this change from the proposal", drop(false) },
  { "R", "Drop this file from the proposal", drop(true) },
  { "e", "Edit the proposed text", edit, opens_text = true },
}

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
    Review.open({
      project = project,
      source = { proposal_id = proposal.id },
      title = "Proposal: " .. proposal.summary,
      sides = { "now", "proposed" },
      hint = "a accept · x reject · r drop · e edit",
      keys = KEYS,
    })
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
