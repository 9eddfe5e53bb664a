// Lua for the server, which runs each script as one step. They are sent whole every time, so a
// server that has restarted costs no second round trip. Keys and values reach them only as data.
// An answer is a string with a byte for each key: 1 for yes and 0 for no.

/** ARGV: the time to live. */
export const RENEW = `for i = 1, #KEYS do redis.call('PEXPIRE', KEYS[i], ARGV[1]) end`;

/** A placeholder has only the 8 bytes of a stamp. */
export const HAS = `
local answers = {}
for i = 1, #KEYS do answers[i] = redis.call('STRLEN', KEYS[i]) > 8 and 1 or 0 end
return string.char(unpack(answers))`;

/** ARGV: the packed rows, then the options of SET. */
export const WRITE = `
local at, row = 1
for i = 1, #KEYS do
  row, at = struct.unpack('<I4c0', ARGV[1], at)
  redis.call('SET', KEYS[i], row, unpack(ARGV, 2))
end`;

/**
 * Gives an absent key a placeholder. Without one, a key that was written and removed again would
 * look untouched. ARGV: a stamp, a placeholder's time to live, and a row's if it has one.
 */
export const READ_FOR_UPDATE = `
local rows = redis.call('MGET', unpack(KEYS))
for i = 1, #KEYS do
  rows[i] = rows[i] or ARGV[1]
  if #rows[i] == 8 then redis.call('SET', KEYS[i], rows[i], 'PX', ARGV[2])
  elseif ARGV[3] then redis.call('PEXPIRE', KEYS[i], ARGV[3]) end
end
return rows`;

/** ARGV: the packed rows, each after the stamp that it replaces, then the options of SET. */
export const COMPARE_AND_SET = `
local answers, at, stamp, row = {}, 1
for i = 1, #KEYS do
  stamp, row, at = struct.unpack('<c8I4c0', ARGV[1], at)
  answers[i] = redis.call('GETRANGE', KEYS[i], '0', '7') == stamp and 1 or 0
  if answers[i] == 1 then redis.call('SET', KEYS[i], row, unpack(ARGV, 2)) end
end
return string.char(unpack(answers))`;
