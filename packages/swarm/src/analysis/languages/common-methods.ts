/**
 * Methods of the languages' own strings, collections, files and promises, and others that any class might have.
 * A call of one of these on a value of unknown type says nothing about which it is, so it makes no edge.
 * The languages share one list, since libraries borrow each other's names. A new one may add to a copy, or bring its own.
 */
export const COMMON_METHODS: ReadonlySet<string> = new Set(
  `accept acquire add all any append apply as_bytes as_mut as_ref as_slice as_str assert at bind borrow build call
  cancel catch chain charAt charCodeAt chars clear clone cloned close cmp collect compare concat connect contains
  contains_key copy count create debug decode default delete difference discard done emit encode end endsWith
  ends_with endswith entries entry enumerate eq equals error every exec execute exists exit expect extend fileno fill
  filter finally find findIndex first flat flatMap flatten flush fmt fold forEach format from get get_mut gmatch group
  groups gsub has hash includes index indexOf info init insert intersection into into_iter is_empty is_none is_some
  items iter iter_mut join keys kill last lastIndexOf len length load lock log lower lstrip map map_err match max min
  name new next off ok on once open parse partition peek poll pop position print push push_str put read readline
  readlines recv reduce reject release remove rep repeat replace replaceAll reset resolve result rev reverse rfind
  rpartition rsplit rstrip run save search seek send set setdefault shift size skip slice some sort splice split
  splitlines start startsWith starts_with startswith stop strip sub substring take tell test then throw title
  toJSON toLowerCase toString toUpperCase to_owned to_string to_vec trim truncate union unshift unwrap unwrap_or
  update upper value valueOf values wait warn warning write writelines zip
  Add Bytes Close Do Done Equal Err Error Errorf Fatal Fatalf Flush Get Len Lock Log Logf Name Next Read Reset Run Set
  Size Start Stop String Type Unlock Value Wait Write WriteString
  __class__ __enter__ __eq__ __exit__ __getitem__ __hash__ __init__ __iter__ __new__ __next__ __repr__ constructor`.split(
    /\s+/,
  ),
);
