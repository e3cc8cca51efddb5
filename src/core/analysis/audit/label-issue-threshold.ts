/** A label is flagged when its estimated probability of being wrong exceeds this value. */
export const LABEL_ISSUE_THRESHOLD = 0.5;
