# The benchmark beside clFFT and VkFFT. It is not installed, and is built only when it is named.
clfft = dependency('clFFT', required: false)
if opencl.found() and clfft.found() and cc.has_header('vkFFT.h')
  executable(
    'jitfft-opencl-peers',
    'clfft.c',
    'contest.c',
    'main.c',
    'radix4.c',
    'vkfft.c',
    dependencies: [tools_common, opencl, clfft],
    override_options: ['optimization=1', 'debug=false'], # VkFFT is one very long header
    build_by_default: false,
  )
endif
