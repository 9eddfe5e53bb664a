#pragma once

#include <exception>
#include <new>

#include "base/error.h"
#include "message.h"

namespace tensornest::bindings {

// The call in progress. JS has one thread, and reads each reply before it runs a user's code.
Request& request();
Reply& reply();

// Frees the JSON readers that are kept for the next small input.
void release_warm_readers() noexcept;

// Turns the exception being handled into the reply.
void reply_with_current_exception() noexcept;

// Wraps a function for Embind. An exception must not unwind into JS, which would lose wasm's stack
// pointer; so it becomes the reply, and the function returns an empty value.
template <auto kFunction>
struct Endpoint;

template <class Result, class... Args, Result (*kFunction)(Args...)>
struct Endpoint<kFunction> {
  static Result call(Args... args) {
    try {
      return kFunction(args...);
    } catch (...) {
      reply_with_current_exception();
      return Result();
    }
  }
};

template <auto kFunction>
inline constexpr auto endpoint = &Endpoint<kFunction>::call;

}  // namespace tensornest::bindings
