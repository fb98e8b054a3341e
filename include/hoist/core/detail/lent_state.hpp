#pragma once

#include "hoist/core/context.hpp"

namespace hoist::detail {

/// While it lives, the run's state has this object, before any other of its type.
class LentState {
 public:
  LentState(Context& context, StateRef object)
      : object_(object),
        list_{{&object_, 1}, state_of(context).states},
        listed_(state_of(context).states, &list_) {}

 private:
  StateRef object_;
  StateList list_;
  Override<const StateList*> listed_;
};

}  // namespace hoist::detail
