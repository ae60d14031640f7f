// The plugins for Pi and OpenCode bundle this file, so it imports nothing.
const MAX_LENGTH = 2000;

export interface Question {
  question: string;
  options?: { label: string }[];
}

/** At most 2,000 characters. A text that is cut ends by saying so, since the rest of a command can matter. */
export function boundRequest(request: string): string {
  if (request.length <= MAX_LENGTH) return request;
  const note = "… (cut here: the pane has the rest)";
  // A plain slice would keep the whole string in memory, and could end in half a character.
  return Buffer.from(request.slice(0, MAX_LENGTH - note.length)).toString() + note;
}

/** One line for each, with its choices. */
export function describeQuestions(questions: Question[]): string {
  const describe = ({ question, options }: Question): string =>
    options?.length ? `${question} (${options.map(({ label }) => label).join(" / ")})` : question;
  return questions.map(describe).join("\n");
}
