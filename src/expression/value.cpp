#include "expression/value.h"

namespace tensornest::expression {

std::string Trail::place_of(size_t element) const {
  if (levels.empty()) return "";
  for (size_t level = levels.size(); level-- > 0;) element = levels[level].parent_of(element);
  return interpolate(" in record {}", element);
}

ColumnPtr as_column(const Prensor& prensor) {
  return std::make_shared<Column>(Column{.kind = Column::Kind::kObject,
                                         .present = Partition::identity(prensor.size()),
                                         .fields = prensor.fields()});
}

Prensor as_prensor(const Column& objects) { return {objects.present.size(), objects.fields}; }

}  // namespace tensornest::expression
