// Decodes the values of attributes, in each of the forms in which DWARF can store them.

#include "common/debuginfo/dwarf_unit.hpp"

namespace gpuharness::debuginfo::dwarf {

Value read_value(ByteReader& reader, std::uint64_t form, unsigned offset_bytes,
                 const Sections& sections) {
  using enum Value::Kind;
  const auto fixed = [&](Value::Kind kind, std::uint64_t width) {
    return Value{kind, reader.unsigned_of(width)};
  };
  const auto text_in = [&](std::string_view table) {
    return Value{text, 0, string_at(table, reader.unsigned_of(offset_bytes))};
  };
  // clang-format off
  switch (form) {
    case 0x01: return fixed(address, 8);                                          // addr
    case 0x03: return fixed(other, reader.unsigned_of(2));                        // block2
    case 0x04: return fixed(other, reader.unsigned_of(4));                        // block4
    case 0x05: return fixed(constant, 2);                                         // data2
    case 0x06: return fixed(constant, 4);                                         // data4
    case 0x07: return fixed(constant, 8);                                         // data8
    case 0x08: return {text, 0, reader.c_string()};                               // string
    case 0x09: case 0x18: return fixed(other, reader.uleb128());                  // block, exprloc
    case 0x0a: return fixed(other, reader.unsigned_of(1));                        // block1
    case 0x0b: case 0x0c: return fixed(constant, 1);                              // data1, flag
    case 0x0d: return {constant, static_cast<std::uint64_t>(reader.sleb128())};   // sdata
    case 0x0e: return text_in(sections.str);                                      // strp
    case 0x0f: return {constant, reader.uleb128()};                               // udata
    case 0x11: case 0x12: case 0x13: case 0x14:                                   // ref1 to ref8
      return fixed(reference, 1U << (form - 0x11));
    case 0x15: return {reference, reader.uleb128()};                              // ref_udata
    case 0x17: return fixed(constant, offset_bytes);                              // sec_offset
    case 0x19: return {constant, 1};                                              // flag_present
    case 0x1a: return {text_index, reader.uleb128()};                             // strx
    case 0x1b: return {address_index, reader.uleb128()};                          // addrx
    case 0x1e: return fixed(other, 16);                                           // data16
    case 0x1f: return text_in(sections.line_str);                                 // line_strp
    case 0x22: return {other, reader.uleb128()};                                  // loclistx
    case 0x23: return {range_list_index, reader.uleb128()};                       // rnglistx
    case 0x25: case 0x26: case 0x27: case 0x28:                                   // strx1 to strx4
      return fixed(text_index, form - 0x24);
    case 0x29: case 0x2a: case 0x2b: case 0x2c:                                   // addrx1 to addrx4
      return fixed(address_index, form - 0x28);
    // The remaining forms refer to other units or other files, which are not followed.
    case 0x10: case 0x1d: case 0x1f20: case 0x1f21: return fixed(other, offset_bytes);
    case 0x1c: return fixed(other, 4);
    case 0x20: case 0x24: return fixed(other, 8);
    default: reader.fail(); return {};
  }
  // clang-format on
}

}  // namespace gpuharness::debuginfo::dwarf
