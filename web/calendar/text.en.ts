import type { SignDayStatus } from "../generated/calendar.js";

const days = (count: number): string => `${count} ${count === 1 ? "day" : "days"}`;

export const english = {
  tag: "en",
  comma: ", ",
  title: "Daily sign-in",
  loading: "Loading your calendar…",
  streakUnit: "day streak",
  signIn: "Sign in for today",
  signingIn: "Signing in…",
  signedToday: "Signed in for today",
  duration: (hours: number, minutes: number) => (hours ? `${hours} h ${minutes} min` : `${minutes} min`),
  timeLeft: (duration: string) => `${duration} left today`,
  nextDayIn: (duration: string) => `Next sign-in opens in ${duration}`,
  pausedUntil: (date: string) => `Paused until ${date}`,
  signed: (streak: number) => `Signed in. Your streak is ${days(streak)}.`,
  earned: (rewards: string) => `You earned ${rewards}`,
  longest: "Longest",
  total: "Total days",
  freezes: "Freezes",
  cards: "Make-up cards",

  previousMonth: "Previous month",
  nextMonth: "Next month",
  daysSigned: (count: number) => `${days(count)} signed`,
  pastYear: "Past year",
  statuses: {
    SIGNED: "Signed",
    MADE_UP: "Made up",
    FROZEN: "Frozen",
    PAUSED: "Paused",
    REST: "Rest day",
    EXCUSED: "Excused",
    TRAVEL: "Travel",
    MISSED: "Not signed",
    OPEN: "Not signed yet",
    FUTURE: "",
  } satisfies Record<SignDayStatus, string>,

  canMakeUp: "Can be made up",
  canMakeUpEarlier: "Earlier days can be made up",
  makeUpDay: (date: string) => `Make up ${date}`,
  streakAfter: (streak: number) => `Your streak will be ${days(streak)}.`,
  makeUpsLeft: (count: number) => `Make-ups left this month: ${count}`,
  makeUp: "Make up",
  takesCard: (cards: number) => `It takes a make-up card. You have ${cards}.`,
  cancel: "Cancel",

  goals: "Rewards",
  nextReward: "Next reward",
  daysToGo: (count: number) => `${days(count)} to go`,
  kinds: { ITEM: "Gift", FREEZE: "Streak freeze", MAKE_UP_CARD: "Make-up card" },
  completed: "Completed",
  outOfReach: "Out of reach",
  startsOn: (date: string) => `Starts ${date}`,
  endsOn: (date: string) => `Ends ${date}`,
  endedOn: (date: string) => `Ended ${date}`,

  retry: "Try again",
  failed: "Something went wrong",
  /** By error code: a headline, and what to do about it. Other codes show the server's message. */
  problems: {
    NO_TOKEN: ["Log in to see your streak", "Open this calendar from your account, or by a link that has a token."],
    UNAUTHENTICATED: ["Your session has expired", "Log in again to carry on. Your sign-ins are saved."],
    OFFLINE: ["You seem to be offline", "Check your connection."],
    UNAVAILABLE: ["The service is unavailable", "Please try again in a moment."],
    RATE_LIMITED: ["That was a little too fast", "Please try again in a moment."],
    OUTSIDE_PROGRAM: ["Sign-in is closed", "The program does not run on this day."],
    MAKE_UP_DISABLED: ["Make-ups are off", "Missed days can no longer be made up."],
    MAKE_UP_TOO_OLD: ["That day is too long ago", "Only recent days can be made up."],
    MAKE_UP_LIMIT: ["No make-ups left", "You will have more next month."],
    NO_MAKE_UP_CARD: ["No make-up card left", "A make-up takes one card."],
  },
};

export type Text = typeof english;
