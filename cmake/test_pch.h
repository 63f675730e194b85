// Precompiled for every test program, beside library_pch.h.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
