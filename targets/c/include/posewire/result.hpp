// What a call that can fail returns.
// SPDX-License-Identifier: MIT OR Apache-2.0
#pragma once

#include <cstddef>
#include <optional>

#include "../posewire.h"

// Is given the posewire_error of a failure that the program has said cannot happen, and must not
// return. Define it alike in every file, before this header, to use an engine's own assertion.
#ifndef POSEWIRE_ABORT
#include <cstdio>
#include <cstdlib>
#define POSEWIRE_ABORT(error)                                                                      \
    (std::fprintf(stderr, "posewire: %s\n", (error).message), std::abort())
#endif

namespace posewire {

// A value or a failure. Discarding one is a compiler warning.
template <class T = void> class Result;

template <> class [[nodiscard]] Result<void> {
public:
    // Success. The rest of the error is left unset, as it is long and is not read.
    Result() noexcept { error_.status = POSEWIRE_OK; }
    Result(const posewire_error &error) noexcept : error_(error) {}
    Result(const Result &other) noexcept { *this = other; }

    Result &operator=(const Result &other) noexcept {
        if (other) {
            error_.status = POSEWIRE_OK;
        } else {
            error_ = other.error_;
        }
        return *this;
    }

    // Whether it worked.
    explicit operator bool() const noexcept { return error_.status == POSEWIRE_OK; }
    posewire_status status() const noexcept { return error_.status; }
    posewire_error error() const noexcept { return *this ? posewire_error{} : error_; }

    // For a failure that would be a bug in the program.
    void or_abort() const noexcept {
        if (!*this) {
            POSEWIRE_ABORT(error_);
        }
    }

private:
    template <class... Parameters, class... Arguments>
    friend Result call(posewire_status (*)(Parameters...), Arguments...) noexcept;

    posewire_error error_;
};

template <class T> class [[nodiscard]] Result {
public:
    Result(const T &value) noexcept : value_(value) {}
    // `failure` must be one.
    Result(const posewire_error &failure) noexcept : outcome_(failure) {}

    explicit operator bool() const noexcept { return value_.has_value(); }
    posewire_status status() const noexcept { return outcome_.status(); }
    posewire_error error() const noexcept { return outcome_.error(); }

    // The value. There is no way to one that does not check for it.
    T or_abort() const noexcept {
        outcome_.or_abort();
        return *value_;
    }

private:
    Result<> outcome_;
    std::optional<T> value_;
};

// Calls any function of posewire.h that can fail, without its last argument.
template <class... Parameters, class... Arguments>
Result<> call(posewire_status (*function)(Parameters...), Arguments... arguments) noexcept {
    Result<> result;
    function(arguments..., &result.error_);
    return result;
}

namespace detail {

// What a function that cannot fail with these arguments writes to the one that follows them.
template <class T, class Function, class... Arguments>
T ask(Function function, Arguments... arguments) noexcept {
    T answer{};
    call(function, arguments..., &answer).or_abort();
    return answer;
}

// A failure that is found on this side of the C interface.
template <std::size_t Length>
posewire_error failure(posewire_status status, const char (&message)[Length]) noexcept {
    static_assert(Length <= POSEWIRE_MESSAGE_BYTES);
    posewire_error error{};
    error.status = status;
    error.argument = "";
    for (std::size_t i = 0; i < Length; ++i) {
        error.message[i] = message[i];
    }
    return error;
}

} // namespace detail
} // namespace posewire
