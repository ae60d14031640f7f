/** Such as "9 Mar 2026, 14:30". */
export function formatDate(moment: Date): string {
  return moment.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

export const isPast = (moment: Date): boolean => moment.getTime() < Date.now();
