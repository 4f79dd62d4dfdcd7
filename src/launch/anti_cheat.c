#include "launch/anti_cheat.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/platform.h"

#include <string.h>

#define DEPTH_BELOW 6 /* Unreal has Engine/Binaries/ThirdParty/VENDOR/VERSION/Win64 */
#define LEVELS_ABOVE 4

/* A name shows the product if it starts and ends like this, in any letter case. Without `end` it must equal `start`.
 * Most are the files by which SteamDB's FileDetectionRuleSets knows each product. */
static const struct sign {
    const char *product, *start, *end;
} signs[] = {
    {"Easy Anti-Cheat", "EasyAntiCheat", ""},
    {"Easy Anti-Cheat", "start_protected_game.exe", NULL},
    {"Easy Anti-Cheat", "eac_server64.dll", NULL},
    {"BattlEye", "BattlEye", NULL},
    {"BattlEye", "BEService", ".exe"},
    {"BattlEye", "BEClient", ".dll"},
    {"EA's anti-cheat", "EAAntiCheat", ""},
    {"Anti-Cheat Expert", "AntiCheatExpert", NULL},
    {"Anti-Cheat Expert", "AceAntibotClient", NULL},
    {"Anybrain", "anybrainSDK.dll", NULL},
    {"BlackCipher", "BlackCall", ".aes"},
    {"BlackCipher", "BlackCat64.sys", NULL},
    {"Denuvo Anti-Cheat", "denuvo-anti-cheat", ""},
    {"EQU8", "equ8_conf.json", NULL},
    {"Fredaikis Anti-Cheat", "FredaikisAntiCheat", NULL},
    {"GameGuard", "GameGuard", NULL},
    {"GameGuard", "GameGuard.des", NULL},
    {"HackShield", "HShield", NULL},
    {"HoYoverse's anti-cheat", "mhyprot", ".sys"},
    {"HoYoverse's anti-cheat", "HoYoKProtect.sys", NULL},
    {"NetEase's anti-cheat", "NeacSafe", ".sys"},
    {"PunkBuster", "PunkBuster", NULL},
    {"PunkBuster", "PnkBstr", ".exe"},
    {"PunkBuster", "pbsvc.exe", NULL},
    {"PunkBuster", "pbsv.dll", NULL},
    {"PunkBuster", "pbcl.dll", NULL},
    {"Ricochet", "Randgrid.sys", NULL},
    {"TenProtect", "TP3Helper.exe", NULL},
    {"XIGNCODE3", "", ".xem"},
};

static bool shows(const struct sign *sign, const char *name)
{
    if (!sign->end)
        return text_equal_nocase(name, sign->start);
    return text_starts_with_nocase(name, sign->start) && text_ends_with_nocase(name, sign->end);
}

/* Hidden folders and links to folders are not entered. */
static void search(struct anti_cheat *found, const char *folder, int depth)
{
    struct string_list names = {0};

    folder_list(folder, &names);
    ARRAY_EACH (name, &names) {
        for (size_t i = 0; i < COUNT_OF(signs) && !found->product; i++) {
            if (shows(&signs[i], *name))
                *found = (struct anti_cheat){signs[i].product, path_join(folder, *name)};
        }
    }
    for (size_t i = 0; depth > 0 && i < names.count && !found->product; i++) {
        char *path = path_join(folder, names.items[i]);
        if (*names.items[i] != '.' && path_is_folder(path) && !path_is_link(path))
            search(found, path, depth - 1);
        free(path);
    }
    strings_free(&names);
}

/* Whether a folder holds many programs, so that its contents say nothing of one. Easy Anti-Cheat's service, for one,
 * lives in "Program Files (x86)". */
static bool is_shared(const char *folder)
{
    static const char *const names[] = {"",        "common",    "Games",     "Program Files", "Program Files (x86)",
                                        "drive_c", "Downloads", "Documents", "Desktop",       "Epic Games",
                                        "tmp",     "Temp",      "XboxGames", "GOG Games",     "EA Games"};
    const char *home = variable_get_nonempty(ON_WINDOWS ? "USERPROFILE" : "HOME");
    char *resolved = home ? path_resolve(home, &(struct error){0}) : NULL;
    bool is = resolved && !strcmp(resolved, folder);

    for (size_t i = 0; i < COUNT_OF(names); i++)
        is |= text_equal_nocase(path_name(folder), names[i]);
    free(resolved);
    return is;
}

/* Unreal's layout is TOP/PROJECT/Binaries/PLATFORM/GAME.exe, with TOP/Engine beside the project. */
static bool is_unreal_folder(const char *folder)
{
    return folder_has(folder, "Engine") || folder_has(folder, "Binaries");
}

/* A folder above the exe's may hold other games too. Unless it is known to be this game's, only its own names count. */
void anti_cheat_find(struct anti_cheat *found, const char *exe, const char *top)
{
    char *folder = path_folder(exe);

    search(found, folder, is_shared(folder) ? 0 : DEPTH_BELOW);
    for (int level = 1; !found->product && *path_name(folder); level++) {
        bool was_shared = is_shared(folder);
        char *parent = path_folder(folder);

        free(folder);
        folder = parent;
        bool is_inside = top && (!strcmp(folder, top) || path_below(folder, top));
        if (was_shared && !is_inside)
            break;
        if (is_shared(folder))
            continue;
        if ((top && !strcmp(folder, top)) || (level <= LEVELS_ABOVE && is_unreal_folder(folder)))
            search(found, folder, DEPTH_BELOW);
        else if (is_inside || level <= LEVELS_ABOVE)
            search(found, folder, 0);
    }
    free(folder);
}
