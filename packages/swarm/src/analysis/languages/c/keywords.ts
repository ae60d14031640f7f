import { words } from "../../syntax/rules.ts";

/** A file that is compiled by itself, as a header is not. */
export const SOURCE_FILE = /\.c(?:c|pp|xx|\+\+)?$/;

export const BUILT_IN_TYPES = new Set(
  words("void char short int long float double signed unsigned bool _Bool _Complex auto wchar_t __int128"),
);
export const TAGS = new Set(words("struct union enum class"));
const SPECIFIERS = new Set(
  words(`static extern inline __inline __inline__ __forceinline const volatile restrict __restrict __restrict__ register
  typedef constexpr consteval constinit virtual explicit friend mutable thread_local _Thread_local __thread _Noreturn
  _Atomic typename __extension__`),
);
/** What may follow a function's parameters. */
const QUALIFIERS = new Set(words("const volatile noexcept throw override final try"));
/** These take parentheses, and are neither functions nor macros. */
export const OPERATORS = new Set(
  words(`if for while switch catch return sizeof alignof _Alignof alignas _Alignas decltype typeof __typeof__ __typeof
  noexcept throw requires static_assert _Static_assert _Generic asm __asm__ __asm defined constexpr`),
);

/** Names that are the language's or the standard library's, though a project may supply them for old systems. */
export const STANDARD_NAMES = new Set(
  words(`NULL TRUE FALSE true false bool inline restrict offsetof assert static_assert errno std size_t ssize_t off_t
  int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t socklen_t va_copy snprintf
  vsnprintf asprintf vasprintf strdup strndup strnlen strlcpy strlcat strcasecmp strncasecmp strtoll strtoull strerror_r
  getline getopt memmem memmove isnan isinf isfinite NAN INFINITY MIN MAX PATH_MAX SIZE_MAX INT_MAX LLONG_MAX LLONG_MIN
  malloc calloc realloc reallocarray alloca aligned_alloc posix_memalign memcpy memset memcmp memchr memrchr bzero
  explicit_bzero strlen strcpy strncpy strcat strncat strcmp strncmp strchr strrchr strstr strcasestr strsep strtok
  strtok_r strerror strtod strtof strtold strtol strtoul atoi atol atof printf fprintf sprintf vfprintf sscanf fopen
  fdopen fileno fseeko ftello getenv setenv unsetenv getpid isatty mkstemp mkdtemp realpath getcwd fstat lstat usleep
  nanosleep gettimeofday clock_gettime localtime_r gmtime_r timegm strftime strptime qsort qsort_r bsearch getopt_long
  inet_ntop inet_pton lround llround fmin fmax signbit copysign ptrdiff_t wchar_t mode_t pid_t time_t INT_MIN UINT_MAX
  LONG_MAX LONG_MIN INT32_MAX UINT32_MAX INT64_MAX INT64_MIN UINT64_MAX PRId64 PRIu64 PRIx64 O_BINARY O_CLOEXEC`),
);

/** The functions of `std` whose names a project is likely to have too. */
export const STD_FUNCTIONS = new Set(
  words(`abs begin clamp copy count distance end equal exchange fill find format get log max merge min move pow print
  remove replace reverse rotate round search size sort sqrt swap to_string transform unique visit`),
);

/** By custom, a macro's name is in capitals, or starts as `__attribute__` and `_In_` do. */
export function looksLikeMacro(word: string): boolean {
  return /^(?:[A-Z][A-Z\d_]+$|__|_[A-Z])/.test(word) && !isKeyword(word);
}

const KEYWORDS = new Set([...BUILT_IN_TYPES, ...TAGS, ...SPECIFIERS, ...QUALIFIERS, ...OPERATORS]);

/** Of those that a declaration's head may have. */
export function isKeyword(word: string): boolean {
  return KEYWORDS.has(word);
}
