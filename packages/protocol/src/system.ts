/** All that differs between Linux and macOS. Code asks this and never for the platform's name, so tests can imitate either. */
export interface SystemTraits {
  /** Processes are read from /proc. Without it they are read from `ps`, which hides the environment of Apple's programs. */
  hasProc: boolean;
  /** A thread can lower its own priority, and leave the rest of its process as it is. */
  hasThreadPriority: boolean;
  /**
   * A process's watches of folders share one stream. It misses events while it is rebuilt, at each open and close,
   * holds at most 4,096 folders, and tells of a file only when that is closed. One watch can take in a whole tree.
   */
  sharesWatches: boolean;
  /** Names that differ only in case or in Unicode form are usually one file. */
  foldsNames: boolean;
  services: "systemd" | "launchd";
}

export function systemTraits(platform: string = process.platform): SystemTraits {
  const [isLinux, isMac] = [platform === "linux", platform === "darwin"];
  return {
    hasProc: isLinux,
    hasThreadPriority: isLinux,
    sharesWatches: isMac,
    foldsNames: isMac,
    services: isMac ? "launchd" : "systemd",
  };
}
