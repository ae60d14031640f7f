// These types are published. They stand apart, so that the published ones lead to none of the swarm's insides.
export interface Storage {
  /** This checkout's index, mail, chats and proposals. */
  indexPath: string;
  /** The repository's notes. */
  notesPath: string;
  /** @internal An index to start from when there is none yet. */
  seedPath?: string | undefined;
  /** @internal For a linked worktree, the file with its id. Git removes that with the worktree. */
  worktreeIdPath?: string | undefined;
  /** @internal The databases that the folder had before it was in git, which are taken over if they exist. */
  beforeGit?: { indexPath: string; notesPath: string } | undefined;
}
