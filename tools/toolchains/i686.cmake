# 32-bit x86 Linux with SSE arithmetic. Debian: g++-i686-linux-gnu.
# It runs on an x86-64 host as it is. Qemu 7 rounds the x87's loads to its precision, which no processor does.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_CXX_COMPILER i686-linux-gnu-g++)
set(CMAKE_CXX_FLAGS_INIT "-msse2 -mfpmath=sse")
set(CMAKE_EXE_LINKER_FLAGS_INIT -static) # so that the host needs no 32-bit libraries
