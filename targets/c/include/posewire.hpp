// posewire for C++17, with no exceptions, RTTI or allocation. See docs/cpp.md.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// It is a thin layer over posewire.h, whose comments are the reference for what each call does.
// Its objects are handles: a copy is the same object, which lasts as long as its memory does.
#pragma once

#include "posewire/client.hpp"
#include "posewire/layouts.hpp"
#include "posewire/objects.hpp"
#include "posewire/result.hpp"
#include "posewire/scene.hpp"
#include "posewire/server.hpp"
#include "posewire/views.hpp"
