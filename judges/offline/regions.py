"""The names with which an address ends, so that `Alfama, Lisbon, Portugal` is one place and not three guesses."""

import re

from judges.offline.passage import read

_NAMES = """
    Africa, America, Antarctica, Asia, Europe, Oceania, Afghanistan, Albania, Algeria, Angola, Argentina, Armenia,
    Australia, Austria, Azerbaijan, Bahamas, Bangladesh, Belarus, Belgium, Bolivia, Bosnia, Botswana, Brazil, Britain,
    Bulgaria, Cambodia, Cameroon, Canada, Chile, China, Colombia, Congo, Costa Rica, Croatia, Cuba, Cyprus, Czechia,
    Denmark, Ecuador, Egypt, Emirates, England, Estonia, Ethiopia, Fiji, Finland, France, Germany, Ghana, Greece,
    Guatemala, Guinea, Haiti, Honduras, Hong Kong, Hungary, Iceland, India, Indonesia, Iran, Iraq, Ireland, Israel,
    Italy, Jamaica, Japan, Jordan, Kazakhstan, Kenya, Korea, Kuwait, Laos, Latvia, Lebanon, Libya, Lithuania,
    Luxembourg, Madagascar, Malaysia, Mali, Malta, Mexico, Mongolia, Montenegro, Morocco, Mozambique, Myanmar,
    Namibia, Nepal, Netherlands, New Zealand, Nicaragua, Nigeria, Norway, Oman, Pakistan, Palestine, Panama, Paraguay,
    Peru, Philippines, Poland, Portugal, Puerto Rico, Qatar, Republic, Romania, Russia, Rwanda, Saudi Arabia,
    Scotland, Senegal, Serbia, Singapore, Slovakia, Slovenia, Somalia, Spain, Sri Lanka, Sudan, Sweden, Switzerland,
    Syria, Taiwan, Tanzania, Thailand, Tunisia, Turkey, UAE, Uganda, Ukraine, United Kingdom, United States, Uruguay,
    US, Uzbekistan, Venezuela, Vietnam, Wales, Yemen, Zambia, Zimbabwe, Alabama, Alaska, Arizona, Arkansas,
    California, Carolina, Colorado, Connecticut, Dakota, DC, Delaware, Florida, Georgia, Hawaii, Idaho, Illinois,
    Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland, Massachusetts, Michigan, Minnesota, Mississippi,
    Missouri, Montana, Nebraska, Nevada, New Hampshire, New Jersey, New York, Ohio, Oklahoma, Oregon, Pennsylvania,
    Rhode Island, Tennessee, Texas, Utah, Vermont, Virginia, Washington, Wisconsin, Wyoming, Alberta,
    British Columbia, Ontario, Quebec, Queensland, County, District, Province, Region, State
"""
_REGIONS = frozenset(tuple(name.lower().split()) for name in _NAMES.split(","))
_STATE_CODE = re.compile(r"\W*[A-Z]{2}\W*")


def is_region(text: str) -> bool:
    """Whether it ends in the name of a continent, a country or a state."""
    words = read(text).words
    return words[-1:] in _REGIONS or words[-2:] in _REGIONS or _STATE_CODE.fullmatch(text) is not None
