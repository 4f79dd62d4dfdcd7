#include "launch/notes.h"

const struct note_kind launch_notes[] = {
    [LAUNCH_STOPPED_EARLY] = {"stopped-early", SEVERITY_WARNING,
                              "the proxy never loaded: the program was stopped before it used {}"},
    [LAUNCH_NOT_WINDOWS_EXE] =
        {"not-windows-exe", SEVERITY_WARNING,
         "the proxy never loaded: {} is not a Windows exe. Name the one that it starts with --exe PATH"},
    [LAUNCH_USES_NO_API] = {"uses-no-api", SEVERITY_WARNING,
                            "the proxy never loaded: {} shows no sign of using Direct3D 12, Direct3D 9 or dxparity.h. "
                            "If it starts another exe, name that with --exe PATH"},
    [LAUNCH_USES_D3D9] = {"uses-d3d9", SEVERITY_WARNING,
                          "the proxy never loaded: {} shows no sign of using Direct3D 12, but of Direct3D 9. If it "
                          "starts another exe, name that with --exe PATH"},
    [LAUNCH_USES_NO_D3D12] = {"uses-no-d3d12", SEVERITY_WARNING,
                              "the proxy never loaded: {} shows no sign of using Direct3D 12. If it starts another "
                              "exe, name that with --exe PATH"},
    [LAUNCH_NO_OVERRIDES] = {"no-overrides", SEVERITY_WARNING,
                             "the proxy never loaded: under Wine, dxparity.exe cannot set DLL overrides. Start it with "
                             "WINEDLLOVERRIDES=d3d12,{}=n,b, or use the Linux build"},
    [LAUNCH_ANTI_CHEAT] = {"anti-cheat", SEVERITY_WARNING,
                           "the proxy never loaded: the game has an anti-cheat, which may refuse the proxy"},
    [LAUNCH_FAILED_EARLY] = {"failed-early", SEVERITY_WARNING,
                             "the proxy never loaded: the program failed with status {}, probably before it used {}"},
    [LAUNCH_API_UNUSED] = {"api-unused", SEVERITY_WARNING,
                           "the proxy never loaded: the program did not use {} this time"},
    [LAUNCH_API_UNUSED_IN_WINE] =
        {"api-unused-in-wine", SEVERITY_WARNING,
         "the proxy never loaded: the program did not use {} this time, or Wine did not get WINEDLLOVERRIDES"},
    [LAUNCH_OTHER_API_OR_WRAPPER] =
        {"other-api-or-wrapper", SEVERITY_WARNING,
         "the proxy never loaded: the game may have chosen another API (try its -dx12 option), or loaded System32's "
         "d3d12.dll too briefly to be seen, or the command does not pass WINEDLLOVERRIDES on to Wine"},
    [LAUNCH_OTHER_API_OR_LAUNCHER] = {"other-api-or-launcher", SEVERITY_WARNING,
                                      "the proxy never loaded: the game may have chosen another API (try its -dx12 "
                                      "option), or loaded System32's d3d12.dll too briefly to be seen, or had a "
                                      "launcher that was already running start it (use `dxparity install`)"},
    [LAUNCH_SYSTEM_DLL] =
        {"system-dll", SEVERITY_WARNING,
         "the proxy was passed over: {} loaded {}. If the game drew with that, it asks for System32's {} by path or by "
         "flag, and cannot be padded or recorded, since dxparity injects nothing. `dxparity report` also reads traces "
         "that need no proxy: vkd3d-proton's VKD3D_QUEUE_PROFILE, and ETW's on Windows"},
    [LAUNCH_OVERRIDE_LOST] =
        {"override-lost", SEVERITY_WARNING,
         "the proxy never loaded: {} loaded {}, and its Wine did not get dxparity's WINEDLLOVERRIDES. Make the command "
         "pass that on, or use `dxparity install` and the launch option that it prints"},
    [LAUNCH_OTHER_EXE] = {"other-exe", SEVERITY_WARNING,
                          "the proxy was not used, but {} loaded {}: if that is the game, name it with --exe PATH"},
    [LAUNCH_NEVER_CALLED] = {"never-called", SEVERITY_WARNING,
                             "{} loaded the proxy's {} but never called it: it chose another API (try its -dx12 "
                             "option), or ended before it drew"},
    [LAUNCH_LOADED_WITHOUT_LOG] = {"loaded-without-log", SEVERITY_WARNING,
                                   "the game loaded the proxy, but without a log there is no telling what that did"},
    [LAUNCH_AWAITS_RESTART] = {"awaits-restart", SEVERITY_NOTE,
                               "the game ended early, and may have asked Steam to start it again: waiting {} seconds "
                               "for that, or until Ctrl-C"},
    [LAUNCH_RESTARTED] = {"restarted", SEVERITY_NOTE,
                          "the game is running again, and the proxy stays until it ends. It has Steam's arguments and "
                          "environment, and its exit status will not be known"},
    [LAUNCH_ANTI_CHEAT_ALLOWED] =
        {"anti-cheat-allowed", SEVERITY_WARNING,
         "the game has {}, and dxparity does not hide from it: stay offline until the proxy is removed"},
    [LAUNCH_NO_SHADER_CACHE] = {"no-shader-cache", SEVERITY_WARNING,
                                "Steam has no shader cache for this game yet, so this run may have compile stalls that "
                                "players do not. Start it from Steam once before you measure"},
    [LAUNCH_NO_APPINFO] = {"no-appinfo", SEVERITY_WARNING,
                           "the game starts without any Proton switches that Valve has set for it: {}"},
    [LAUNCH_OPTIONS_UNUSED] = {"launch-options-unused", SEVERITY_NOTE,
                               "the launch options that you set in Steam do not apply to this run. To keep them, put "
                               "`dxparity run ... --` before their %command%, and start the game from Steam"},
    [LAUNCH_RECORDING_LOST] =
        {"recording-lost", SEVERITY_ERROR,
         "the game wrote {}, but no such new file is here. It probably runs in a sandbox, such as Flatpak's, that has "
         "a folder of its own by that name: record into a folder that both see, such as the game's"},
    [LAUNCH_NO_RECORDING] = {"no-recording", SEVERITY_WARNING, "no recording was made"},
    [LAUNCH_NEVER_TRIGGERED] =
        {"never-triggered", SEVERITY_WARNING,
         "no recording was made: the program ended before the delay, the hotkey or `dxparity trigger` started one"},
    [LAUNCH_RING_NOT_SAVED] = {"ring-not-saved", SEVERITY_WARNING,
                               "the ring was not saved at the end: the program was killed, or still runs"},
    [LAUNCH_PADDING_VARIABLE] = {"padding-variable", SEVERITY_NOTE, "padding for {}, because DXPARITY_PAD says so"},
    [LAUNCH_PROXY_PLACE] = {"proxy-place", SEVERITY_NOTE, "the proxy is beside {}"},
    [LAUNCH_BELOW_CAPTURE] = {"below-capture", SEVERITY_NOTE,
                              "GFXReconstruct is set up here, so the proxy is below it, as {}"},
    [LAUNCH_NO_LOG] = {"no-log", SEVERITY_WARNING,
                       "there is no {}, so the proxy may only have been unable to write it"},
    [LAUNCH_FAILURE] = {"failure", SEVERITY_ERROR, "{}"},
    [LAUNCH_RUN_RECOVERED] = {"run-recovered", SEVERITY_WARNING,
                              "an earlier run did not end in order: taking its files out of {}"},
    [LAUNCH_SETTINGS_SET_ASIDE] =
        {"settings-set-aside", SEVERITY_NOTE,
         "{} is set aside for the time being. Its settings stay in force, apart from the padding and the recording"},
    [LAUNCH_NO_STEAM_RUNTIME] = {"no-steam-runtime", SEVERITY_WARNING,
                                 "{} will run without its Steam Linux Runtime: {}"},
    [LAUNCH_FILE_REPLACED] = {"file-replaced", SEVERITY_WARNING,
                              "{} has been replaced since it was staged, so it stays"},
    [LAUNCH_NAME_TAKEN] = {"name-taken", SEVERITY_WARNING, "the earlier {} stays as {}, because its name is taken"},
    [LAUNCH_LONG_LOG] = {"long-log", SEVERITY_WARNING, "{} has grown by {}: only its end is read"},
    [LAUNCH_PROXY_PROBLEM] = {"proxy-problem", SEVERITY_WARNING, "the proxy's {}"},
    [LAUNCH_PROXY_LOADED] = {"proxy-loaded", SEVERITY_NOTE, "the proxy {}"},
    [LAUNCH_LOG_LINE] = {"log-line", SEVERITY_NOTE, "  {}"},
    [LAUNCH_NO_TOTALS] = {"no-totals", SEVERITY_NOTE,
                          "  it left no totals: the process asked for no sizes, or was killed early"},
    [LAUNCH_MORE_PROBLEMS] = {"more-problems", SEVERITY_WARNING,
                              "{} more warnings and errors are not shown: --log FILE keeps them all"},
    [LAUNCH_MANY_PROCESSES] = {"many-processes", SEVERITY_NOTE,
                               "the proxy loaded in {} processes, of which these are the last"},
    [LAUNCH_RECORDED] = {"recorded", SEVERITY_NOTE, "recorded {}"},
    [LAUNCH_NEEDS_ROOT] = {"needs-root", SEVERITY_NOTE,
                           "tracing the kernel needs root, so {} starts the tracer. The game keeps your rights"},
    [LAUNCH_TRACER_FAILED] = {"tracer-failed", SEVERITY_WARNING,
                              "the tracer did not end in good order, so the kernel's trace may stop early"},
    [LAUNCH_PROVIDERS_UNNEEDED] = {"providers-unneeded", SEVERITY_NOTE,
                                   "ETW providers need no naming here: the recording has their events"},
    [LAUNCH_KERNEL_TRACE] = {"kernel-trace", SEVERITY_NOTE, "the kernel's trace is {}"},
    [LAUNCH_USES_D3D11] =
        {"uses-d3d11", SEVERITY_WARNING,
         "{} uses Direct3D 11, which is recorded only through DXVK, by the Vulkan layer, and in 64 bits. Nothing "
         "presented that way. Take a frame log instead, with PresentMon or MangoHud: `report` and `diff` read those"},
    [LAUNCH_NO_CHANNEL] = {"no-channel", SEVERITY_WARNING,
                           "the recording will have neither Vulkan's calls nor CPU samples: {}"},
    [LAUNCH_NO_LAYER] = {"no-vulkan-layer", SEVERITY_WARNING, "the recording will not have Vulkan's calls: {}"},
    [LAUNCH_NO_SAMPLES] = {"no-samples", SEVERITY_NOTE, "the recording will have no CPU samples: {}"},
    [LAUNCH_LAYER_ALONE] = {"layer-alone", SEVERITY_NOTE,
                            "{} drew with {} and without the proxy, so it was recorded from Vulkan's side alone: "
                            "frames, submissions and GPU time, but no Direct3D calls or passes"},
    [LAUNCH_LAYER_LACKS_CONTROL] =
        {"layer-lacks-control", SEVERITY_WARNING,
         "the program drew without the proxy, and from Vulkan's side alone it cannot be recorded with --paused, "
         "--hotkey, --last or --on-hitch: use --delay and --duration"},
};
