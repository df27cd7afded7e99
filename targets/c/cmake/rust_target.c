// Has the C compiler say which Rust target matches what it builds for. Asking it, and not CMake's
// variables, takes in every way to choose: a toolchain file, -m32, -A, -arch or ANDROID_ABI.

#if defined(__linux__) && !defined(__ANDROID__)
#include <features.h> // For __GLIBC__.
#endif

#if defined(_M_ARM64EC)
#define ARCH "arm64ec"
#elif (defined(__x86_64__) && !defined(__ILP32__)) || defined(_M_X64)
#define ARCH "x86_64"
#elif defined(__i386__) || defined(_M_IX86)
#define ARCH "i686"
#elif (defined(__AARCH64EL__) && !defined(__ILP32__)) || defined(_M_ARM64)
#define ARCH "aarch64"
#elif defined(__ARMEL__) && defined(__ARM_ARCH_6M__)
#define ARCH "thumbv6m"
#elif defined(__ARMEL__) && defined(__ARM_ARCH_7M__)
#define ARCH "thumbv7m"
#elif defined(__ARMEL__) && defined(__ARM_ARCH_7EM__)
#define ARCH "thumbv7em"
#elif defined(__ARMEL__) && defined(__ARM_ARCH_8M_MAIN__)
#define ARCH "thumbv8m.main"
#elif defined(__ARMEL__) && defined(__linux__) && __ARM_ARCH >= 7
#define ARCH "armv7"
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
#define ARCH "powerpc64le"
#elif defined(__powerpc64__)
#define ARCH "powerpc64"
#elif defined(__riscv) && __riscv_xlen == 64 && defined(__linux__)
#define ARCH "riscv64gc"
#elif defined(__wasm32__)
#define ARCH "wasm32"
#endif

#if defined(__ARM_PCS_VFP) && defined(__arm__)
#define EABI "eabihf"
#elif defined(__arm__)
#define EABI "eabi"
#else
#define EABI ""
#endif

#if defined(__MINGW32__)
#define SYSTEM "pc-windows-gnu"
#elif defined(_MSC_VER) && defined(_WIN32)
#define SYSTEM "pc-windows-msvc"
#elif defined(__ANDROID__)
#define SYSTEM "linux-android" EABI
#elif defined(__linux__) && defined(__GLIBC__)
#define SYSTEM "unknown-linux-gnu" EABI
#elif defined(__linux__)
#define SYSTEM "unknown-linux-musl" EABI
#elif defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__)
#define SYSTEM "apple-darwin"
#elif defined(__ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__)
#if defined(__APPLE_EMBEDDED_SIMULATOR__) && defined(__aarch64__)
#define SYSTEM "apple-ios-sim"
#else
#define SYSTEM "apple-ios"
#endif
#elif defined(__FreeBSD__) && !defined(__SCE__)
#define SYSTEM "unknown-freebsd"
#elif defined(__EMSCRIPTEN__)
#define SYSTEM "unknown-emscripten"
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define SYSTEM "none-" EABI
#endif

#if defined(ARCH) && defined(SYSTEM)
#pragma message("rust-target<" ARCH "-" SYSTEM ">")
#endif

int posewire_probe;
