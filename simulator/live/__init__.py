"""The page of `crowdeq explore`, on which a crowd plays while the user moves its settings.

`controls` turns sliders and menus into a scenario, and `crowd` plays it. `words` and `picture` describe the crowd as
it stands, `page` lays all that out, and `serving` serves it. Only the last two need the extra `live`.
"""
