import { formatDate, isPast } from "./dates.ts";

export interface PlannedEvent {
  title: string;
  start: Date;
}

export class AgendaView {
  readonly #events: PlannedEvent[];

  constructor(events: PlannedEvent[]) {
    this.#events = events;
  }

  upcoming(): PlannedEvent[] {
    return this.#events.filter((event) => !isPast(event.start));
  }

  render(): string {
    return this.upcoming()
      .map((event) => `${formatDate(event.start)}  ${event.title}`)
      .join("\n");
  }
}
