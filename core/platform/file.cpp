#include "core/platform/file.hpp"

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"

namespace clino {

void fail_to_write(const std::string& output, const std::error_code& error) {
  throw OutputError(fmt::format("Cannot write {}: {}.", output, reason_for(error)), {},
                    is_out_of_space(error) ? ErrorCode::no_space : ErrorCode::output);
}

void fail_to_write(const std::string& output, int error_number) {
  fail_to_write(output, std::error_code(error_number, std::generic_category()));
}

void File::read_exactly(std::uint64_t offset, std::span<std::byte> into) {
  if (read(offset, into) != into.size()) fail_to_write(output_, EIO);
}

}  // namespace clino
